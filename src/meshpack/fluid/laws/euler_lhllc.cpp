#include <meshpack/fluid/evolve.hpp>

namespace meshpack::fluid::detail {
template void evolve<Meshes::uniform>(const GasState&, const Euler&, const LowDissipation<Hllc>&);
}
