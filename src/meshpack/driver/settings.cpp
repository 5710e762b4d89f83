#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include <meshpack/driver/settings.hpp>

namespace meshpack::detail {
namespace {

std::optional<RungeKutta> read_own_method(Deck& deck, const std::string& key,
                                          const std::vector<OwnEvolution>& evolutions) {
  std::vector<std::string> names = RungeKutta::names();
  for (const OwnEvolution& own : evolutions) {
    if (std::ranges::count(names, own.method.name()) == 0) names.push_back(own.method.name());
  }
  const std::string name =
      deck.choose_name(key, names, evolutions.front().method.name(), "the method in time");
  if (!deck.has(key)) return {};
  for (const OwnEvolution& own : evolutions) {
    if (own.method.name() == name) return own.method;
  }
  return RungeKutta::named(name);
}

TimeSettings read_time(Deck& deck, const Declarations& program) {
  const std::string block = "parthenon/time/";
  TimeSettings time{
      .end = program.time_unit * deck.get<double>(block + "tlim", "the time at which to stop"),
      .most_cycles =
          deck.get_or<std::int64_t>(block + "nlim", -1, "the most cycles; negative for no limit"),
      .longest_step =
          deck.get_or<Real>(block + "dt_ceil", -1, "the longest time step; negative for no limit"),
      .cycles_per_line = deck.get_or<std::int64_t>(block + "ncycle_out", 100,
                                                   "cycles between progress lines; 0 for none"),
      .untimed_cycles = deck.get_or<std::int64_t>(block + "perf_cycle_offset", 0,
                                                  "cycles left out of the closing rate")};
  deck.require(block + "tlim", time.end >= 0, "cannot be negative");
  read_stepping(deck, program, time);
  deck.require(block + "dt_ceil", time.longest_step != 0, "cannot be zero");
  if (time.longest_step < 0) time.longest_step = std::numeric_limits<Real>::max();
  deck.require(block + "ncycle_out", time.cycles_per_line >= 0, "cannot be negative");
  deck.require(block + "perf_cycle_offset", time.untimed_cycles >= 0, "cannot be negative");
  return time;
}

ExecSettings read_exec(Deck& deck) {
  const std::string block = "meshpack/exec/";
  const ExecSettings exec{
      .pack_size = deck.get_or("parthenon/mesh/pack_size", -1,
                               "the most blocks in one launch; -1 chooses for you"),
      .streams = deck.get_or(block + "streams", 1, "streams to spread the packs over"),
      .packs = deck.choose<PackPolicy>(
          block + "packs", {{"managed", PackPolicy::managed}, {"unmanaged", PackPolicy::unmanaged}},
          PackPolicy::managed, "whether packs share ownership of their data"),
      .device_aware_mpi =
          deck.get_or(block + "device_aware_mpi", false, "hand device memory to MPI"),
      .replay = deck.get_or(block + "replay", SolverOptions{}.replay,
                            "on CUDA and one rank, replay a steady step as a graph"),
      .collective_output = deck.get_or(block + "collective_output", true,
                                       "with parallel HDF5, each rank writes its own blocks")};
  deck.require("parthenon/mesh/pack_size", exec.pack_size == -1 || exec.pack_size >= 1,
               "must be positive, or -1");
  deck.require(block + "streams", exec.streams >= 1 && exec.streams <= 128,
               "must be from 1 to 128");
  return exec;
}

/// The axes' fluxes add up in one stage, so their Courant numbers do too.
void warn_of_unstable_cfl(Settings& settings) {
  const MeshSpec& spec = settings.mesh.spec;
  const int axes = spec.active(0) + spec.active(1) + spec.active(2);
  if (settings.time.cfl * axes <= 1.001) return;
  settings.warnings.push_back(
      fmt::format("parthenon/time/cfl = {} is above {:.3g}, the stable limit on {} {}",
                  settings.time.cfl, 1.0 / axes, axes, axes == 1 ? "axis" : "axes"));
}

}  // namespace

void read_stepping(Deck& deck, const Declarations& program, TimeSettings& time) {
  using enum Integrator;
  const std::string cfl = "parthenon/time/cfl";
  const std::string integrator = "parthenon/time/integrator";
  if (!program.evolves()) {
    deck.tolerate(internal, cfl);
    deck.tolerate(internal, integrator);
    return;
  }
  time.cfl =
      deck.get_or<Real>(cfl, time.cfl, "the time step over the least crossing time along an axis");
  deck.require(cfl, time.cfl > 0, "must be positive");
  if (program.evolutions.empty()) {
    time.own_method = read_own_method(deck, integrator, program.own_evolutions);
    return;
  }
  time.integrator =
      deck.choose<Integrator>(integrator, {{"rk1", rk1}, {"rk2", rk2}, {"vl2", vl2}, {"rk3", rk3}},
                              time.integrator, "the method in time");
}

SolverOptions Settings::solver_options(const Scheme& scheme) const {
  return {.scheme = scheme,
          .integrator = time.integrator,
          .cfl = time.cfl,
          .pack_size = max(exec.pack_size, 0),
          .replay = exec.replay};
}

Settings read_settings(Deck& deck, const Declarations& program, const std::string& program_name) {
  std::string problems;
  std::optional<KeyError> first;
  const auto section = [&](const auto& read) {
    try {
      read();
    } catch (const InputError& error) {
      const auto* const of_key = dynamic_cast<const KeyError*>(&error);
      if (problems.empty() && of_key) first = *of_key;
      problems += (problems.empty() ? "" : "\n") + std::string(error.what());
    }
  };
  Settings settings{};
  std::string& stem = settings.stem;
  section([&] {
    stem = read_file_name_part(deck, "job/problem_id", program_name,
                               "the stem of file names; by default the program's name");
    stem = read_file_name_part(deck, "parthenon/job/problem_id", stem,
                               "another stem, which wins; by default job/problem_id");
  });
  bool has_mesh = false;
  section([&] {
    settings.mesh = read_mesh_settings(deck, program);
    has_mesh = true;
  });
  section([&] { settings.time = read_time(deck, program); });
  section([&] {
    MeshSettings& mesh = settings.mesh;
    if (has_mesh)
      mesh.sparse_margin = sparse_margin(deck, mesh.spec, program, settings.time.own_method);
  });
  section([&] { settings.exec = read_exec(deck); });
  for (const std::string& block : deck.blocks_starting_with("parthenon/output")) {
    section([&] {
      const std::optional<OutputSettings> output =
          read_output(deck, block, program, settings.mesh.spec.max_level, settings.warnings);
      if (!output) return;
      for (const OutputSettings& other : settings.outputs) {
        deck.require(block + "/id", other.kind != output->kind || other.id != output->id,
                     "another output writes files of the same names");
      }
      settings.outputs.push_back(*output);
    });
  }
  if (first) throw KeyError(problems, first->key);
  if (!problems.empty()) throw InputError(problems);
  if (!program.evolutions.empty()) warn_of_unstable_cfl(settings);
  settings.warnings.insert(settings.warnings.end(), settings.mesh.warnings.begin(),
                           settings.mesh.warnings.end());
  return settings;
}

}  // namespace meshpack::detail
