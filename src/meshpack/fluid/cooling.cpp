#include <cmath>
#include <utility>

#include <meshpack/fluid/converter.hpp>
#include <meshpack/fluid/cooling_curve.hpp>
#include <meshpack/fluid/gas_state.hpp>

namespace meshpack::fluid::detail {

/// Cools a cell, and gives one over the cooling time that it then has.
struct CoolCell {
  Converter<IdealGas> gas;
  CoolingCurve curve;
  Pack cons;
  Real dt;
  Real least_pressure;
  Real least_timed;  ///< the log of the heat below which that is zero

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    const Conserved u = gas.load(cons, cell);
    const Primitive w = gas.primitive(u);
    const Real log_heat = Kokkos::log(fast_divide(w.pressure, w.density));
    if (!(log_heat > curve.least_log_heat())) return 0;
    const CoolingCurve::Fall fall = curve.fall(log_heat, w.density * dt);
    const Real change = w.pressure * Kokkos::expm1(fall.change);
    const Real most = min<Real>(least_pressure - w.pressure, 0);
    cons(cell, 4) = u.energy + gas.eos.energy(w.density, max(change, most));
    return change >= most && most < 0 && log_heat + fall.change > least_timed
               ? w.density * fall.pace
               : 0;
  }
};

namespace {

class Cooling {
 public:
  explicit Cooling(const GasState& gas)
      : gas_(gas),
        cfl_(gas.options.cooling->cfl),
        curve_(read_cooling_nodes(gas.sim.deck(), gas.options)),
        fastest_(gas.sim.add_state("fluid: cooling rate", -1.0, /*is_optional=*/true)) {}

  bool limits_step() const { return cfl_ > 0; }

  /// The second of a step's two halves finds the limit too.
  void advance(Real dt) {
    is_in_a_step_ = !is_in_a_step_;
    if (limits_step() && !is_in_a_step_) return advance_and_time(dt);
    const CoolCell cool = kernel(dt);
    for_each_cell(gas_.sim.stream(), "meshpack: cooling", cool.cons, cool);
  }

  /// By the state that cooling last left, which saves a pass.
  Real longest_step() {
    if (!latest_ && fastest_ < 0) advance_and_time(0);
    if (latest_) fastest_ = std::exchange(latest_, std::nullopt)->get();
    return static_cast<Real>(cfl_ / fastest_);
  }

 private:
  CoolCell kernel(Real dt) const {
    // Gas that is so near to where cooling ends cannot lose more, however long the step.
    const Real least_timed = curve_.least_log_heat() + std::log1p(max<Real>(cfl_, 0));
    return {{{gas_.options.gamma}, 0, gas_.options.magnetized},
            curve_,
            gas_.sim.pack(gas_.cons),
            dt,
            gas_.options.floors.pressure,
            least_timed};
  }

  void advance_and_time(Real dt) {
    const CoolCell cool = kernel(dt);
    latest_ = reduce_over_cells<Reduction::max>(gas_.sim.stream(), memory_, "meshpack: cooling",
                                                cool.cons, cool);
  }

  const GasState& gas_;
  Real cfl_;
  CoolingCurve curve_;
  double& fastest_;  // negative until it is known
  bool is_in_a_step_ = false;
  MemoryPool memory_;
  std::optional<CollectiveFuture> latest_;
};

}  // namespace

void add_cooling(GasState& gas) {
  if (!gas.options.cooling) return;
  const auto cooling = std::make_shared<Cooling>(gas);
  gas.sim.split([cooling](Real, Real dt) { cooling->advance(dt); }, /*only_calms=*/true);
  if (cooling->limits_step())
    gas.sim.limit_time_step([cooling] { return cooling->longest_step(); });
}

}  // namespace meshpack::fluid::detail
