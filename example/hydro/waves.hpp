#pragma once

#include <cmath>
#include <filesystem>
#include <fstream>
#include <numbers>
#include <string>

#include <meshpack/driver.hpp>

#include "ideal_gas.hpp"

// What the wave problems share: the wave's direction, its period, and its final error.

namespace hydro {

/// A wave with one wavelength across each active side, and a right-handed frame along it.
struct WaveFrame {
  mp::Vec<3> wavevector{};
  Real wavenumber;
  mp::Vec<3> normal;
  mp::Vec<3> level;  ///< has no x3 component
  mp::Vec<3> upward;

  explicit WaveFrame(const mp::MeshSpec& box) {
    for (int axis = 0; axis < 3; ++axis) {
      if (box.active(axis))
        wavevector[axis] = 2 * std::numbers::pi / (box.upper[axis] - box.lower[axis]);
    }
    wavenumber = std::sqrt(mp::dot(wavevector, wavevector));
    normal = wavevector / wavenumber;
    const Real flat = std::hypot(normal[0], normal[1]);
    level = flat == 0 ? mp::Vec<3>{0, 1, 0} : mp::Vec<3>{-normal[1], normal[0], 0} / flat;
    upward = {-normal[2] * level[1], normal[2] * level[0],
              normal[0] * level[1] - normal[1] * level[0]};
  }

  /// A vector of that frame, in the mesh's.
  MESHPACK_INLINE mp::Vec<3> rotate(const mp::Vec<3>& v) const {
    return v[0] * normal + v[1] * level + v[2] * upward;
  }
};

/// The dye of a wave goes from 0 to 1 and back in a wavelength.
struct WaveMarker {
  mp::Vec<3> wavevector;

  MESHPACK_INLINE Real operator()(const mp::Vec<3>& x) const {
    return (1 + Kokkos::sin(mp::dot(wavevector, x))) / 2;
  }
};

/// `Wave` gives the conserved state at a position, and has a `phase`.
template <class Wave>
struct WaveError {
  using State = std::invoke_result_t<Wave, mp::Vec<3>>;
  Wave exact;
  mp::Pack cons;
  bool times_volume;

  MESHPACK_INLINE State operator()(const mp::Cell& cell) const {
    State error = cons.load<State::size>(cell) - exact(cons.position(cell));
    for (int n = 0; n < error.size; ++n) error[n] = Kokkos::abs(error[n]);
    return times_volume ? cons.geometry(cell).cell_volume() * error : error;
  }
};

/// Appends one row to a table with the columns that Athena++'s scripts expect.
template <class Wave>
void write_errors(mp::Simulation& sim, const mp::Field& cons, const Wave& exact,
                  const std::string& name) {
  const mp::MeshSpec& box = sim.domain();
  const mp::Vec<3> sides = box.upper - box.lower;
  const mp::Pack pack = sim.fields().pack(sim.stream(), cons);
  const auto mean =
      mp::sum_over_cells(sim.stream(), "mean error", pack, WaveError<Wave>{exact, pack, true}) /
      (sides[0] * sides[1] * sides[2]);
  const auto largest =
      mp::max_over_cells(sim.stream(), "largest error", pack, WaveError<Wave>{exact, pack, false});
  Real worst_ratio = 0;
  for (int n = 0; n < mean.size; ++n) worst_ratio = mp::max(largest[n] / mean[n], worst_ratio);

  sim.communicator().agree([&] {
    if (sim.communicator().rank() != 0) return;
    const std::filesystem::path path = sim.output_folder() / name;
    const bool is_new = !std::filesystem::exists(path);
    std::ofstream file(path, std::ios::app);
    if (is_new) {
      const char* const columns[] = {" d", " M1", " M2", " M3", " E", " B1c", " B2c", " B3c"};
      file << "# Nx1 Nx2 Nx3 Ncycle RMS-L1-Error";
      for (int n = 0; n < mean.size; ++n) file << columns[n] << "_L1";
      file << " Largest-Max/L1";
      for (int n = 0; n < mean.size; ++n) file << columns[n] << "_max";
      file << '\n';
    }
    file << box.cells[0] << ' ' << box.cells[1] << ' ' << box.cells[2] << ' ' << sim.cycle()
         << std::scientific << ' ' << std::sqrt(mp::dot(mean, mean));
    for (const Real error : mean.values) file << ' ' << error;
    file << ' ' << worst_ratio;
    for (const Real error : largest.values) file << ' ' << error;
    if (!(file << '\n').flush()) throw mp::Error("cannot write " + path.string());
  });
}

/// Reads the keys `test` and `compute_error` of a problem's block, and acts on them.
template <class Wave>
void measure_wave(mp::Simulation& sim, const mp::Field& cons, const std::string& block,
                  const Wave& wave, Real frequency, const std::string& table) {
  mp::Deck& deck = sim.deck();
  if (deck.get_or(block + "test", false, "tlim counts periods")) {
    deck.require(block + "test", frequency != 0,
                 "this wave stands still and has no period; give the gas a velocity");
    sim.count_end_time_in(2 * std::numbers::pi / std::abs(frequency));
  }
  if (!deck.get_or(block + "compute_error", false, "append the final error to " + table)) return;
  sim.at_end([=, &sim] {
    Wave exact = wave;
    exact.phase = frequency * sim.time();
    write_errors(sim, cons, exact, table);
  });
}

}  // namespace hydro
