#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <meshpack/driver/mesh_settings.hpp>
#include <meshpack/driver/output_settings.hpp>

namespace meshpack::detail {

struct TimeSettings {
  double end;
  std::int64_t most_cycles;  ///< negative for no limit
  Real longest_step;
  std::int64_t cycles_per_line;
  std::int64_t untimed_cycles;
  Real cfl = 0.3;
  Integrator integrator = Integrator::rk2;
  std::optional<RungeKutta> own_method{};  ///< if the deck chooses one for a program's Equations
};

struct ExecSettings {
  int pack_size;
  int streams;
  PackPolicy packs;
  bool device_aware_mpi;
  bool replay;
  bool collective_output;
};

/// Everything that the driver takes from a deck, checked against what the program declared.
struct Settings {
  std::string stem;  ///< of file names
  MeshSettings mesh;
  TimeSettings time;
  ExecSettings exec;
  std::vector<OutputSettings> outputs;  ///< those that are switched on
  std::vector<std::string> warnings;

  SolverOptions solver_options(const Scheme& scheme) const;
};

/// Reads `cfl` and `integrator`, if the program evolves anything.
void read_stepping(Deck& deck, const Declarations& program, TimeSettings& time);

/// `program_name` is the stem of file names if the deck has no `problem_id`. Throws one InputError
/// for the problems of all sections.
Settings read_settings(Deck& deck, const Declarations& program, const std::string& program_name);

}  // namespace meshpack::detail
