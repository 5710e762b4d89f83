#include <meshpack/solver/scalar_kernels.hpp>

namespace meshpack::detail {

#ifdef MESHPACK_CUDA_OR_HIP
template struct ScalarKernels<1, CartesianMetric>;
template struct ScalarKernels<2, CartesianMetric>;
template struct ScalarKernels<3, CartesianMetric>;
template struct ScalarKernels<1, CurvedMetric>;
template struct ScalarKernels<2, CurvedMetric>;
template struct ScalarKernels<3, CurvedMetric>;
#endif

}  // namespace meshpack::detail
