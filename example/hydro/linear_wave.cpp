// A plane wave of small amplitude.
#include "problems.hpp"
#include "scalars.hpp"
#include "waves.hpp"

namespace hydro {

/// The exact solution at one time, in conserved variables.
struct PlaneWave {
  State background;
  State amplitude;
  mp::Vec<3> wavevector;
  Real phase;

  MESHPACK_INLINE State operator()(const mp::Vec<3>& x) const {
    return background + Kokkos::sin(mp::dot(wavevector, x) - phase) * amplitude;
  }
};

namespace {

/// The eigenvector of wave `flag` in a gas of density and sound speed 1 that flows along the wave.
State eigenvector(int flag, const IdealGas& gas, const WaveFrame& frame, Real flow, Real speed) {
  if (flag == 2 || flag == 3) {
    const mp::Vec<3> shear = flag == 2 ? frame.level : frame.upward;
    return {0, shear[0], shear[1], shear[2], 0};
  }
  const Real heat = flag == 1 ? 0 : gas.energy_per_pressure;
  const mp::Vec<3> push = speed * frame.normal;
  return {1, push[0], push[1], push[2], heat + flow * (speed - flow / 2)};
}

}  // namespace

void set_up_linear_wave(mp::Simulation& sim, const mp::Field& cons, const IdealGas& gas) {
  mp::Deck& deck = sim.deck();
  const std::string block = "problem/linear_wave/";
  const int flag = deck.get<int>(block + "wave_flag", "0 and 4 sound, 1 entropy, 2 and 3 shear");
  deck.require(block + "wave_flag", flag >= 0 && flag <= 4, "must be from 0 to 4");
  const auto amplitude = deck.get<Real>(block + "amp", "the amplitude");
  const auto flow =
      deck.get_or<Real>(block + "vflow", 0, "the background velocity, along the wave vector");

  const WaveFrame frame(sim.domain());
  const Real speed = flow + (flag == 0 ? -1 : flag == 4 ? 1 : 0);
  const mp::Vec<3> drift = flow * frame.normal;
  const PlaneWave wave{gas.to_conserved({1, drift[0], drift[1], drift[2], 1 / gas.gamma}),
                       amplitude * eigenvector(flag, gas, frame, flow, speed), frame.wavevector, 0};
  sim.initialize(cons, wave);
  dye(sim, cons, WaveMarker{frame.wavevector});
  measure_wave(sim, cons, block, wave, speed * frame.wavenumber, "linearwave-errors.dat");
}

}  // namespace hydro
