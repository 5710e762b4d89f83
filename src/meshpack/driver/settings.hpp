#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <meshpack/driver/mesh_settings.hpp>
#include <meshpack/io/snapshot.hpp>

namespace meshpack::detail {

struct TimeSettings {
  Real end;
  std::int64_t most_cycles;  ///< negative for no limit
  Real cfl;
  Integrator integrator;
  std::int64_t cycles_per_line;
  std::int64_t untimed_cycles;
};

struct ExecSettings {
  int pack_size;
  int streams;
  PackPolicy packs;
  bool device_aware_mpi;
  bool replay;
};

struct OutputSettings {
  enum class Kind { snapshot, history };

  Kind kind;
  std::string stem;  ///< of its files' names: "STEM.ID"
  Real dt;           ///< exactly one of these two is not negative
  std::int64_t dn;
  Snapshot contents;  ///< its variables and their encoding
};

/// Everything that the driver takes from a deck, checked against what the program declared.
struct Settings {
  MeshSettings mesh;
  TimeSettings time;
  ExecSettings exec;
  std::vector<OutputSettings> outputs;  ///< those that are switched on

  SolverOptions solver_options(const Scheme& scheme) const;
};

/// `program_name` is the stem of file names if the deck has no `problem_id`. Throws one InputError
/// for the problems of all sections.
Settings read_settings(Deck& deck, const Declarations& program, const std::string& program_name);

}  // namespace meshpack::detail
