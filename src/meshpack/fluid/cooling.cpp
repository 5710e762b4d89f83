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
  Real least_timed;  ///< the log of the heat below which that is zero

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    const Conserved u = gas.load(cons, cell);
    const Primitive w = gas.primitive(u);
    const Real log_heat = Kokkos::log(fast_divide(w.pressure, w.density));
    if (!(log_heat > curve.least_log_heat())) return 0;
    const CoolingCurve::Fall fall = curve.fall(log_heat, w.density * dt);
    cons(cell, 4) =
        mul_add(gas.eos.energy(w.density, w.pressure), Kokkos::expm1(fall.change), u.energy);
    return log_heat + fall.change > least_timed ? w.density * fall.pace : 0;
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

  void advance(Real dt) {
    const Pack cons = gas_.sim.pack(gas_.cons);
    // Gas that is so near to where cooling ends cannot lose more, however long the step.
    const Real least_timed = curve_.least_log_heat() + std::log1p(max<Real>(cfl_, 0));
    const CoolCell cool{
        {{gas_.options.gamma}, 0, gas_.options.magnetized}, curve_, cons, dt, least_timed};
    latest_.reset();
    latest_ = reduce_over_cells<Reduction::max>(gas_.sim.stream(), memory_, "meshpack: cooling",
                                                cons, cool);
  }

  /// By the state that cooling last left, which saves a pass.
  Real longest_step() {
    if (!latest_ && fastest_ < 0) advance(0);
    if (latest_) fastest_ = std::exchange(latest_, std::nullopt)->get();
    return static_cast<Real>(cfl_ / fastest_);
  }

 private:
  const GasState& gas_;
  Real cfl_;
  CoolingCurve curve_;
  double& fastest_;  // negative until it is known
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
