#include <meshpack/solver/scalar_kernels.hpp>

namespace meshpack::detail {

#ifdef MESHPACK_CUDA_OR_HIP
template struct ScalarKernels<1>;
template struct ScalarKernels<2>;
template struct ScalarKernels<3>;
#endif

}  // namespace meshpack::detail
