#include <meshpack/fluid/medium_kernels.hpp>

namespace meshpack::fluid::detail {
template std::shared_ptr<const MediumKernels> medium_kernels(const IsothermalEuler&);
template void diffuse<Meshes::uniform>(const IsothermalEuler&, const Stream&, GhostExchange&,
                                       const DiffusionPass&);
}  // namespace meshpack::fluid::detail
