// A plane wave of small amplitude, in a gas of density 1. If that is adiabatic, so is its sound
// speed.
#include "problems.hpp"
#include "waves.hpp"

namespace hydro {

/// The exact solution at one time. It is a sine in the conserved variables.
struct PlaneWave {
  mp::fluid::Converter<mp::fluid::IdealGas> gas;
  mp::fluid::Conserved background;
  mp::fluid::Conserved amplitude;
  mp::Vec<3> wavevector;
  Real phase = 0;

  MESHPACK_INLINE Primitive operator()(const mp::Vec<3>& x) const {
    const Real sine = Kokkos::sin(mp::dot(wavevector, x) - phase);
    return gas.primitive({background.density + sine * amplitude.density,
                          background.momentum + sine * amplitude.momentum,
                          background.energy + sine * amplitude.energy});
  }
};

void set_up_linear_wave(const Gas& gas) {
  mp::Deck& deck = gas.simulation().deck();
  const auto converter = gas.converter();
  const std::string block = "problem/linear_wave/";
  const int flag = deck.get<int>(block + "wave_flag", "0 and 4 sound, 1 entropy, 2 and 3 shear");
  deck.require(block + "wave_flag", flag >= 0 && flag <= 4, "must be from 0 to 4");
  deck.require(block + "wave_flag", flag != 1 || converter.has_energy(),
               "an isothermal gas has no entropy wave");
  const auto amplitude = deck.get<Real>(block + "amp", "the amplitude");
  const auto flow =
      deck.get_or<Real>(block + "vflow", 0, "the background velocity, along the wave vector");

  const WaveFrame frame(gas.simulation().domain());
  const Real sound = converter.has_energy() ? 1 : converter.isothermal_sound_speed;
  const Real speed = flow + (flag == 0 ? -sound : flag == 4 ? sound : 0);
  mp::fluid::Conserved change{.momentum = amplitude * (flag == 2 ? frame.level : frame.upward)};
  if (flag != 2 && flag != 3) {
    const Real heat = flag == 1 || !converter.has_energy() ? 0 : converter.eos.energy_per_pressure;
    change = {amplitude, amplitude * (speed * frame.normal),
              amplitude * (heat + flow * (speed - flow / 2))};
  }
  const PlaneWave wave{converter,
                       converter.conserved({1, flow * frame.normal, 1 / converter.eos.gamma}),
                       change, frame.wavevector};
  gas.initialize(wave);
  dye(gas, WaveMarker{frame.wavevector});
  measure_wave(gas, block, wave, speed * frame.wavenumber, "linearwave-errors.dat");
}

}  // namespace hydro
