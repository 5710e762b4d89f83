#include <cmath>

#include <meshpack/fluid/converter.hpp>
#include <meshpack/fluid/cooling_curve.hpp>
#include <meshpack/fluid/gas_state.hpp>

namespace meshpack::fluid::detail {

struct CoolCell {
  Converter<IdealGas> gas;
  CoolingCurve curve;
  Pack cons;
  Real dt;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const Conserved u = gas.load(cons, cell);
    const Primitive w = gas.primitive(u);
    const Real log_heat = Kokkos::log(fast_divide(w.pressure, w.density));
    if (!(log_heat > curve.least_log_heat())) return;
    cons(cell, 4) = mul_add(gas.eos.energy(w.density, w.pressure),
                            Kokkos::expm1(curve.fall(log_heat, w.density * dt)), u.energy);
  }
};

/// One over the cooling time.
struct CoolingRate {
  Converter<IdealGas> gas;
  CoolingCurve curve;
  Pack cons;
  Real least_log_heat;

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    const Primitive w = gas.primitive(cons, cell);
    const Real log_heat = Kokkos::log(fast_divide(w.pressure, w.density));
    return log_heat > least_log_heat ? w.density * curve.pace(log_heat) : 0;
  }
};

void add_cooling(GasState& gas) {
  const Options& options = gas.options;
  if (!options.cooling) return;
  Simulation& sim = gas.sim;
  const CoolingCurve curve(read_cooling_nodes(sim.deck(), options));
  const Converter<IdealGas> converter{{options.gamma}, 0, options.magnetized};
  sim.split([=, &sim, field = gas.cons](Real, Real dt) {
    const Pack cons = sim.pack(field);
    for_each_cell(sim.stream(), "meshpack: cooling", cons, CoolCell{converter, curve, cons, dt});
  });

  const Real cfl = options.cooling->cfl;
  if (cfl <= 0) return;
  // Gas that is within that share of where cooling ends cannot lose more, however long the step.
  const Real least = curve.least_log_heat() + std::log1p(cfl);
  sim.limit_time_step([=, &sim, field = gas.cons] {
    const Pack cons = sim.pack(field);
    return cfl / max_over_cells(sim.stream(), "meshpack: cooling time", cons,
                                CoolingRate{converter, curve, cons, least});
  });
}

}  // namespace meshpack::fluid::detail
