#include <meshpack/fluid/evolve.hpp>

namespace meshpack::fluid::detail {
template void evolve<Meshes::curved>(const GasState&, const IsothermalEuler&, const Hlle&);
}
