// A gas that attracts itself: Jeans's waves, and the collapse of a cloud.
#include "frame.hpp"
#include "problems.hpp"
#include "waves.hpp"

namespace hydro {

Real require_self_gravity(const Gas& gas) {
  gas.simulation().deck().require("gravity/self_gravity", gas.four_pi_g() > 0,
                                  "must be true for this problem");
  return gas.four_pi_g();
}

/// The exact solution at one time. If it grows, its phase counts e-folds.
struct JeansWave {
  Real amplitude;
  Real gamma;
  bool grows;
  mp::Vec<3> wavevector;
  mp::Vec<3> velocity;  ///< the rate of the phase over the wavenumber, along the wave
  Real phase = 0;

  MESHPACK_INLINE Primitive operator()(const mp::Vec<3>& x) const {
    const Real angle = mp::dot(wavevector, x) - (grows ? 0 : phase);
    const Real size = grows ? amplitude * Kokkos::exp(phase) : amplitude;
    const Real excess = size * Kokkos::sin(angle);
    return {1 + excess, (grows ? size * Kokkos::cos(angle) : excess) * velocity,
            1 / gamma + excess};
  }
};

// The density is 1, and so is the speed of sound of an adiabatic gas.
void set_up_jeans(const Gas& gas) {
  const std::string block = "problem/jeans/";
  const auto converter = gas.converter();
  const WaveFrame frame(gas.simulation().domain());
  const Real sound = converter.has_energy() ? 1 : converter.isothermal_sound_speed;
  const Real squared = std::pow(sound * frame.wavenumber, Real(2)) - require_self_gravity(gas);
  const Real rate = std::sqrt(std::abs(squared));
  const JeansWave wave{gas.simulation().deck().get<Real>(block + "amp", "that of the density"),
                       converter.eos.gamma, squared < 0, frame.wavevector,
                       rate / frame.wavenumber * frame.normal};
  gas.initialize(wave);
  dye(gas, WaveMarker{frame.wavevector});
  measure_wave(gas, block, wave, rate, "jeans-errors.dat");
}

struct DenseCloud {
  Frame frame;
  Real radius;
  Real density;
  Real ambient;
  Real pressure;
  Real omega;
  Real amplitude;

  MESHPACK_INLINE bool holds(const mp::Vec<3>& x) const {
    const mp::Vec<3> at = frame.place(x);
    return mp::dot(at, at) < radius * radius;
  }

  MESHPACK_INLINE Primitive operator()(const mp::Vec<3>& x) const {
    if (!holds(x)) return {ambient, {}, pressure};
    const mp::Vec<3> at = frame.place(x);
    const Real bar = 1 + amplitude * Kokkos::cos(2 * Kokkos::atan2(at[1], at[0]));
    return {density * bar, frame.rotation(x, omega), pressure};
  }
};

struct DensityOf {
  mp::Pack cons;

  MESHPACK_INLINE Real operator()(const mp::Cell& cell) const { return cons(cell); }
};

void set_up_collapse(const Gas& gas) {
  mp::Simulation& sim = gas.simulation();
  mp::Deck& deck = sim.deck();
  const std::string block = "problem/collapse/";
  const Real four_pi_g = require_self_gravity(gas);
  const DenseCloud cloud{
      Frame(sim.domain()),
      read_positive(deck, block + "radius", 1, "of the cloud, which is at the origin"),
      read_positive(deck, block + "density", 1, "the cloud's"),
      read_positive(deck, block + "density_ambient", 0.01, "that around it"),
      read_positive(deck, block + "pressure", 0.1, "everywhere, if the gas is adiabatic"),
      deck.get_or<Real>(block + "omega", 0, "its angular velocity about z"),
      deck.get_or<Real>(block + "amp", 0, "that of cos 2 phi in its density")};
  deck.require(block + "amp", std::abs(cloud.amplitude) < 1, "must be between -1 and 1");
  const Real field = read_field(gas, block);
  deck.require(block + "b0", field == 0 || cloud.frame.is_cartesian(),
               "needs Cartesian coordinates");
  gas.initialize(KOKKOS_LAMBDA(mp::Vec<3> x) {
    Primitive w = cloud(x);
    w.magnetic_field[2] = field;
    return w;
  });
  dye(gas, KOKKOS_LAMBDA(mp::Vec<3> x) { return cloud.holds(x); });

  sim.count_end_time_in(std::numbers::pi_v<Real> * std::sqrt(3 / (8 * four_pi_g * cloud.density)));
  sim.add_history("max_density", [gas, &sim] {
    const mp::Pack cons = sim.pack(gas.cons());
    return mp::max_over_cells(sim.stream(), "greatest density", cons, DensityOf{cons});
  });
}

}  // namespace hydro
