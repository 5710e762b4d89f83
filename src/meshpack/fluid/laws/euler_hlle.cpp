#include <meshpack/fluid/evolve.hpp>

namespace meshpack::fluid::detail {
template void evolve(const GasState&, const Euler&, const Hlle&);
}
