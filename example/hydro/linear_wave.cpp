// A plane wave of small amplitude, and its error against the exact solution.
#include <cmath>
#include <filesystem>
#include <fstream>
#include <numbers>

#include "problems.hpp"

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

struct WaveError {
  PlaneWave exact;
  mp::Pack cons;
  bool times_volume;

  MESHPACK_INLINE State operator()(const mp::Cell& cell) const {
    State error = cons.load<5>(cell) - exact(cons.position(cell));
    for (int n = 0; n < error.size; ++n) error[n] = ::fabs(error[n]);
    return times_volume ? cons.geometry(cell.block).cell_volume() * error : error;
  }
};

namespace {

mp::Vec<3> unit(const mp::Vec<3>& v) { return v / std::sqrt(mp::dot(v, v)); }

/// The eigenvector of wave `flag` in a gas of density and sound speed 1 that flows along `normal`.
State eigenvector(int flag, const IdealGas& gas, const mp::Vec<3>& normal, Real flow, Real speed) {
  if (flag == 2 || flag == 3) {
    const mp::Vec<3> level =
        normal[0] == 0 && normal[1] == 0 ? mp::Vec<3>{0, 1, 0} : unit({-normal[1], normal[0], 0});
    if (flag == 2) return {0, level[0], level[1], 0, 0};
    return {0, -normal[2] * level[1], normal[2] * level[0],
            normal[0] * level[1] - normal[1] * level[0], 0};
  }
  const Real heat = flag == 1 ? 0 : gas.energy_per_pressure;
  return {1, speed * normal[0], speed * normal[1], speed * normal[2],
          heat + flow * (speed - flow / 2)};
}

/// Appends one row to a table with the columns that Athena++'s scripts expect.
void write_errors(mp::Simulation& sim, const mp::Field& cons, const PlaneWave& exact) {
  const mp::MeshSpec& box = sim.domain();
  const mp::Vec<3> sides = box.upper - box.lower;
  const mp::Pack pack = sim.fields().pack(sim.stream(), cons);
  const State mean =
      mp::sum_over_cells(sim.stream(), "mean error", pack, WaveError{exact, pack, true}) /
      (sides[0] * sides[1] * sides[2]);
  const State largest =
      mp::max_over_cells(sim.stream(), "largest error", pack, WaveError{exact, pack, false});
  Real worst_ratio = 0;
  for (int n = 0; n < mean.size; ++n) worst_ratio = mp::max(largest[n] / mean[n], worst_ratio);

  sim.communicator().agree([&] {
    if (sim.communicator().rank() != 0) return;
    const std::filesystem::path path = sim.output_folder() / "linearwave-errors.dat";
    const bool is_new = !std::filesystem::exists(path);
    std::ofstream file(path, std::ios::app);
    if (is_new) {
      file << "# Nx1 Nx2 Nx3 Ncycle RMS-L1-Error d_L1 M1_L1 M2_L1 M3_L1 E_L1 Largest-Max/L1 d_max "
              "M1_max M2_max M3_max E_max\n";
    }
    file << box.cells[0] << ' ' << box.cells[1] << ' ' << box.cells[2] << ' ' << sim.cycle()
         << std::scientific << ' ' << std::sqrt(mp::dot(mean, mean));
    for (const Real error : mean.values) file << ' ' << error;
    file << ' ' << worst_ratio;
    for (const Real error : largest.values) file << ' ' << error;
    if (!(file << '\n').flush()) throw mp::Error("cannot write " + path.string());
  });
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

  mp::Vec<3> wavevector{};
  for (int axis = 0; axis < 3; ++axis) {
    if (sim.domain().active(axis))
      wavevector[axis] =
          2 * std::numbers::pi / (sim.domain().upper[axis] - sim.domain().lower[axis]);
  }
  const mp::Vec<3> normal = unit(wavevector);
  const Real speed = flow + (flag == 0 ? -1 : flag == 4 ? 1 : 0);
  const Real frequency = speed * mp::dot(wavevector, normal);
  const State background =
      gas.to_conserved({1, flow * normal[0], flow * normal[1], flow * normal[2], 1 / gas.gamma});
  const PlaneWave wave{background, amplitude * eigenvector(flag, gas, normal, flow, speed),
                       wavevector, 0};
  sim.initialize(cons, wave);

  if (deck.get_or(block + "test", false, "tlim counts periods")) {
    deck.require(block + "test", speed != 0, "this wave stands still and has no period; set vflow");
    sim.count_end_time_in(2 * std::numbers::pi / std::abs(frequency));
  }
  if (deck.get_or(block + "compute_error", false,
                  "append the final error to linearwave-errors.dat")) {
    sim.at_end([=, &sim] {
      write_errors(sim, cons,
                   {wave.background, wave.amplitude, wavevector, frequency * sim.time()});
    });
  }
}

}  // namespace hydro
