#include <meshpack/fluid/diffusion_kernels.hpp>

namespace meshpack::fluid::detail {
template void diffuse<Meshes::curved>(const IsothermalMhd&, const Stream&, GhostExchange&,
                                      const DiffusionPass&);
}
