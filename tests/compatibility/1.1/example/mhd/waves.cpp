// The seven waves of small amplitude, and the circularly polarised Alfvén wave.
#include "../hydro/waves.hpp"

#include "problems.hpp"

namespace mhd {

/// The density, three velocities, the pressure and the field, in a wave's own frame.
using State = mp::Vec<8>;

/// A plane wave whose State is a sum of a sine and a cosine.
struct Wave {
  hydro::WaveFrame frame;
  State background;
  State sine;
  State cosine;
  Real phase = 0;

  MESHPACK_INLINE Primitive operator()(const mp::Vec<3>& x) const {
    const Real angle = mp::dot(frame.wavevector, x) - phase;
    const State w = background + Kokkos::sin(angle) * sine + Kokkos::cos(angle) * cosine;
    return {w[0], frame.rotate({w[1], w[2], w[3]}), w[4], frame.rotate({w[5], w[6], w[7]})};
  }

  /// Of the field's varying part.
  MESHPACK_INLINE mp::Vec<3> potential(const mp::Vec<3>& x) const {
    const Real angle = mp::dot(frame.wavevector, x);
    const State integral =
        (Kokkos::sin(angle) * cosine - Kokkos::cos(angle) * sine) / frame.wavenumber;
    return frame.rotate({0, integral[7], -integral[6]});
  }
};

void set_wave(const Gas& gas, const std::string& block, const Wave& wave, Real speed,
              const std::string& table) {
  const State& mean = wave.background;
  const mp::Vec<3> uniform = wave.frame.rotate({mean[5], mean[6], mean[7]});
  gas.initialize(KOKKOS_LAMBDA(mp::Vec<3> x) {
    Primitive w = wave(x);
    w.magnetic_field = uniform;
    return w;
  });
  gas.initialize_vector_potential(KOKKOS_LAMBDA(mp::Vec<3> x) { return wave.potential(x); });
  hydro::dye(gas, hydro::WaveMarker{wave.frame.wavevector});
  hydro::measure_wave(gas, block, wave, speed * wave.frame.wavenumber, table);
}

// The background of Stone et al. (2008). At a sound speed of 1, which an adiabatic gas gets, its
// fast, Alfvén and slow speeds are 2, 1 and 1/2.
void set_up_linear_wave(const Gas& gas) {
  mp::Deck& deck = gas.simulation().deck();
  const auto converter = gas.converter();
  const std::string block = "problem/linear_wave_mhd/";
  const int flag =
      deck.get<int>(block + "wave_flag", "0 and 6 fast, 1 and 5 Alfven, 2 and 4 slow, 3 entropy");
  deck.require(block + "wave_flag", flag >= 0 && flag <= 6, "must be from 0 to 6");
  deck.require(block + "wave_flag", flag != 3 || converter.has_energy(),
               "an isothermal gas has no entropy wave");
  const auto amplitude = deck.get<Real>(block + "amp", "the amplitude");
  const auto flow =
      deck.get_or<Real>(block + "vflow", 0, "the background velocity, along the wave vector");

  const State background{1, flow, 0, 0, 1 / converter.eos.gamma, 1, std::numbers::sqrt2, 0.5};
  const Real sound = converter.has_energy() ? 1 : converter.isothermal_sound_speed;
  const Real half_sum = (sound * sound + 3.25) / 2;
  const Real fast = std::sqrt(half_sum + std::sqrt(half_sum * half_sum - sound * sound));
  const Real slow = sound / fast;
  const Real speed = mp::Vec<7>{-fast, -1, -slow, 0, slow, 1, fast}[mp::max(0, mp::min(flag, 6))];
  State eigenvector{1};
  if (flag != 3) {
    const bool alfven = flag == 1 || flag == 5;
    // The Alfvén wave turns the transverse field, and the others stretch it.
    const Real stretch = alfven ? 0 : speed * speed / (speed * speed - 1);
    const Real turn = alfven ? 1 / 1.5 : 0;
    const Real by = stretch * background[6] - turn * background[7];
    const Real bz = stretch * background[7] + turn * background[6];
    const Real squeeze = alfven ? 0 : 1;
    eigenvector = {squeeze, squeeze * speed, -by / speed, -bz / speed, squeeze, 0, by, bz};
  }
  set_wave(gas, block,
           {hydro::WaveFrame(gas.simulation().domain()), background, amplitude * eigenvector, {}},
           flow + speed, "linearwave-errors.dat");
}

// Tóth (2000). It is an exact solution at any amplitude.
void set_up_cpaw(const Gas& gas) {
  mp::Deck& deck = gas.simulation().deck();
  const std::string block = "problem/cpaw/";
  const auto along = deck.get_or<Real>(block + "b_par", 1, "the field along the wave vector");
  const auto across = deck.get_or<Real>(block + "b_perp", 0.1, "the field across it");
  const Real p = hydro::read_positive(deck, block + "pres", 0.1, "the pressure");
  const auto flow = deck.get_or<Real>(block + "v_par", 0, "the velocity along the wave vector");
  const int polarisation = deck.get_or(block + "dir", 1, "1 right-handed, 2 left-handed");
  deck.require(block + "dir", polarisation == 1 || polarisation == 2, "must be 1 or 2");
  const Real handed = polarisation == 1 ? across : -across;
  set_wave(gas, block,
           {hydro::WaveFrame(gas.simulation().domain()),
            {1, flow, 0, 0, p, along, 0, 0},
            {0, 0, -handed, 0, 0, 0, handed, 0},
            {0, 0, 0, -across, 0, 0, 0, across}},
           flow + along, "cpaw-errors.dat");
}

}  // namespace mhd
