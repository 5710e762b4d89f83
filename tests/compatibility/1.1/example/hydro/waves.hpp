#pragma once

#include <cmath>
#include <filesystem>
#include <fstream>
#include <numbers>
#include <string>
#include <vector>

#include "set_up.hpp"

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

/// `Wave` gives the Primitive at a position, and has a `phase`.
template <class Wave>
struct WaveError {
  Wave exact;
  mp::fluid::Converter<mp::fluid::IdealGas> gas;
  mp::Pack cons;
  bool times_volume;

  MESHPACK_INLINE static mp::Vec<8> listed(const mp::fluid::Conserved& u) {
    const mp::Vec<3>& b = u.magnetic_field;
    return {u.density, u.momentum[0], u.momentum[1], u.momentum[2], u.energy, b[0], b[1], b[2]};
  }

  MESHPACK_INLINE mp::Vec<8> operator()(const mp::Cell& cell) const {
    mp::Vec<8> error =
        listed(gas.load(cons, cell)) - listed(gas.conserved(exact(cons.position(cell))));
    for (int n = 0; n < error.size; ++n) error[n] = Kokkos::abs(error[n]);
    return times_volume ? cons.geometry(cell).cell_volume(cell.index) * error : error;
  }
};

/// Appends one row to a table with the columns that Athena++'s scripts expect.
template <class Wave>
void write_errors(const Gas& gas, const Wave& exact, const std::string& name) {
  mp::Simulation& sim = gas.simulation();
  const mp::MeshSpec& box = sim.domain();
  const mp::Vec<3> sides = box.upper - box.lower;
  const mp::Pack pack = sim.pack(gas.cons());
  const auto mean = mp::sum_over_cells(sim.stream(), "mean error", pack,
                                       WaveError<Wave>{exact, gas.converter(), pack, true}) /
                    (sides[0] * sides[1] * sides[2]);
  const auto largest = mp::max_over_cells(sim.stream(), "largest error", pack,
                                          WaveError<Wave>{exact, gas.converter(), pack, false});
  std::vector<int> present{0, 1, 2, 3};
  if (gas.converter().has_energy()) present.push_back(4);
  if (gas.faces()) present.insert(present.end(), {5, 6, 7});
  Real worst_ratio = 0;
  for (const int n : present) worst_ratio = mp::max(largest[n] / mean[n], worst_ratio);

  sim.communicator().agree([&] {
    if (sim.communicator().rank() != 0) return;
    const std::filesystem::path path = sim.output_folder() / name;
    const bool is_new = !std::filesystem::exists(path);
    std::ofstream file(path, std::ios::app);
    if (is_new) {
      const char* const columns[] = {" d", " M1", " M2", " M3", " E", " B1c", " B2c", " B3c"};
      file << "# Nx1 Nx2 Nx3 Ncycle RMS-L1-Error";
      for (const int n : present) file << columns[n] << "_L1";
      file << " Largest-Max/L1";
      for (const int n : present) file << columns[n] << "_max";
      file << '\n';
    }
    file << box.cells[0] << ' ' << box.cells[1] << ' ' << box.cells[2] << ' ' << sim.cycle()
         << std::scientific << ' ' << std::sqrt(mp::dot(mean, mean));
    for (const int n : present) file << ' ' << mean[n];
    file << ' ' << worst_ratio;
    for (const int n : present) file << ' ' << largest[n];
    if (!(file << '\n').flush()) throw mp::Error("cannot write " + path.string());
  });
}

/// Reads the keys `test` and `compute_error` of a problem's block, and acts on them.
template <class Wave>
void measure_wave(const Gas& gas, const std::string& block, const Wave& wave, Real frequency,
                  const std::string& table) {
  mp::Simulation& sim = gas.simulation();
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
    write_errors(gas, exact, table);
  });
}

}  // namespace hydro
