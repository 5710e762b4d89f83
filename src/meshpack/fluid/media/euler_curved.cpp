#include <meshpack/fluid/diffusion_kernels.hpp>

namespace meshpack::fluid::detail {
template void diffuse<Meshes::curved>(const Euler&, const Stream&, GhostExchange&,
                                      const DiffusionPass&);
}
