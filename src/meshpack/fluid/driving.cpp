// Driven turbulence: each step starts with a kick.
#include <cmath>

#include <meshpack/algorithm.hpp>
#include <meshpack/fluid/columns.hpp>
#include <meshpack/fluid/gas_state.hpp>
#include <meshpack/fluid/kick.hpp>
#include <meshpack/fluid/mode_sum.hpp>

namespace meshpack::fluid::detail {

/// The mass, the force of the bare sum of modes, and the integral of that sum's square, in the
/// column along x3 that starts at a cell. Exact sums of every cell's would take three times as
/// long.
struct ForcingMoments {
  ModeTables sum;
  Pack cons;

  MESHPACK_INLINE Vec<5> operator()(const Cell& first) const {
    Vec<5> moments{};
    for (int k = 0; k < cons.shape().cells[2]; ++k) {
      const Vec<3> a = sum(first + k * x3);
      const Real density = cons(first + k * x3);
      moments += {density, density * a[0], density * a[1], density * a[2], dot(a, a)};
    }
    return cons.geometry(first).cell_volume() * moments;
  }
};

struct Acceleration {
  ModeTables sum;
  Vec<3> mean;
  Real scale;

  MESHPACK_INLINE Vec<3> operator()(const Cell& cell) const { return scale * (sum(cell) - mean); }
};

/// Snapshots are declared before there are any tables, so they find them here.
struct LatestAcceleration {
  DeviceView<Acceleration*> latest;

  MESHPACK_INLINE Vec<3> operator()(const Pack&, const Cell& cell) const { return latest(0)(cell); }
};

namespace {

class Driving {
 public:
  explicit Driving(const GasState& gas)
      : gas_(gas),
        forcing_(gas.sim.deck(), gas.sim.domain()),
        amplitudes_(gas.sim.add_state("fluid: forcing", forcing_.draw(0), /*is_optional=*/true)),
        sum_(forcing_.modes()) {}

  Real longest_step() const {
    return free_fall_step(gas_.sim.fields().mesh().least_spacing(), 3 * forcing_.rms());
  }

  void kick(Real dt) {
    Simulation& sim = gas_.sim;
    check_count();
    forcing_.advance(amplitudes_, sim.cycle(), dt);
    const Pack cons = sim.pack(gas_.cons);
    for_each_cell(sim.stream(), "meshpack: driving", cons,
                  Kick<Acceleration>{acceleration(cons), cons, !gas_.options.isothermal(), dt});
  }

  void publish(const DeviceView<Acceleration*>& to) {
    check_count();
    const Acceleration now = acceleration(gas_.sim.pack(gas_.cons));
    copy(gas_.sim.stream(), to, Kokkos::View<const Acceleration*, Kokkos::HostSpace>(&now, 1));
  }

 private:
  void check_count() const {
    gas_.sim.deck().require("problem/turbulence/kpeak",
                            amplitudes_.size() == 6 * forcing_.modes().size(),
                            "the count of modes cannot change in a restart");
  }

  /// It adds no momentum, and has the deck's root mean square over the volume.
  Acceleration acceleration(const Pack& cons) {
    const Stream& stream = gas_.sim.stream();
    const ModeTables sum = sum_.prepare(stream, cons, amplitudes_);
    CollectiveFuture totals =
        reduce_over_cells(stream, memory_, "meshpack: moments of the forcing", cons,
                          first_of_columns(cons), ForcingMoments{sum, cons});
    const std::span<const Real> moments = totals.values();
    const Vec<3> mean = Vec<3>{moments[1], moments[2], moments[3]} / moments[0];
    const Vec<3> sides = gas_.sim.domain().upper - gas_.sim.domain().lower;
    const Real squared = moments[4] / (sides[0] * sides[1] * sides[2]) + dot(mean, mean);
    return {sum, mean, forcing_.rms() / std::sqrt(squared)};
  }

  const GasState& gas_;
  Forcing forcing_;
  std::vector<double>& amplitudes_;
  ModeSum sum_;
  MemoryPool memory_;
};

}  // namespace

void add_driving(GasState& gas) {
  Simulation& sim = gas.sim;
  if (!sim.domain().uniform()) throw InputError("driven turbulence needs a uniform Cartesian mesh");
  const auto driving = std::make_shared<Driving>(gas);
  sim.limit_time_step([driving] { return driving->longest_step(); });
  sim.before_step([driving](Real dt) { driving->kick(dt); });
  const DeviceView<Acceleration*> latest("acceleration", 1);
  sim.before_output([driving, latest] { driving->publish(latest); });
  sim.compute("acc", {}, gas.cons, LatestAcceleration{latest});
}

}  // namespace meshpack::fluid::detail
