#include <meshpack/fluid/medium_kernels.hpp>

namespace meshpack::fluid::detail {
template std::shared_ptr<const MediumKernels> medium_kernels(const Euler&);
}
