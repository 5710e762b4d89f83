#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <unistd.h>

#include <meshpack/meshpack.hpp>

namespace meshpack::test {

/// Moves right at unit speed.
struct Rightward {
  using State = Vec<1>;
  KOKKOS_FUNCTION State flux(int, State left, State) const { return left; }
  KOKKOS_FUNCTION Real max_speed(int, State) const { return 1; }
};

struct Nothing {
  KOKKOS_FUNCTION Real operator()(Vec<3>) const { return 0; }
};

struct RisingInflow {
  KOKKOS_FUNCTION void operator()(const Pack& u, const GhostCell& ghost) const {
    u(ghost.cell) = ghost.time;
  }
};

/// Runs a program on a tube with an inflow, and returns its exit status.
inline int run_tube(const std::function<void(Simulation&)>& set_up,
                    const std::vector<std::string>& overrides = {},
                    const Communicator& ranks = Communicator::world()) {
  const auto deck = std::filesystem::temp_directory_path() /
                    ("meshpack-tube-" + std::to_string(getpid()) + ".in");
  std::ofstream(deck) << "<mesh>\nnx1 = 48\nx1min = 0\nx1max = 1\nix1_bc = Rising\n"
                         "<meshblock>\nnx1 = 8\n<time>\ntlim = 0.25\nncycle_out = 0\n";
  std::vector<std::string> words{"tube", "-i", deck.string()};
  words.insert(words.end(), overrides.begin(), overrides.end());
  std::vector<char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  const int status = run(ranks, static_cast<int>(pointers.size()), pointers.data(), set_up);
  std::filesystem::remove(deck);
  return status;
}

inline Field add_dye(Simulation& sim, const FieldProperties& properties = {}) {
  const Field dye = sim.add_field("dye", properties);
  sim.initialize(dye, Nothing{});
  sim.add_boundary("rising", dye, RisingInflow{});
  sim.evolve(dye, Rightward{}, {Reconstruction::dc});
  return dye;
}

}  // namespace meshpack::test
