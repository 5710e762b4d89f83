#include <algorithm>

#include <fmt/core.h>

#include <meshpack/driver/settings.hpp>

namespace meshpack::detail {
namespace {

TimeSettings read_time(Deck& deck, Real time_unit) {
  using enum Integrator;
  const std::string block = "parthenon/time/";
  const TimeSettings time{
      .end = time_unit * deck.get<Real>(block + "tlim", "the time at which to stop"),
      .most_cycles =
          deck.get_or<std::int64_t>(block + "nlim", -1, "the most cycles; negative for no limit"),
      .cfl = deck.get_or<Real>(block + "cfl", 0.3,
                               "the time step over the least crossing time along an axis"),
      .integrator = deck.choose<Integrator>(
          block + "integrator", {{"rk1", rk1}, {"rk2", rk2}, {"vl2", vl2}, {"rk3", rk3}}, rk2,
          "the method in time"),
      .cycles_per_line = deck.get_or<std::int64_t>(block + "ncycle_out", 100,
                                                   "cycles between progress lines; 0 for none"),
      .untimed_cycles = deck.get_or<std::int64_t>(block + "perf_cycle_offset", 0,
                                                  "cycles left out of the closing rate")};
  deck.require(block + "tlim", time.end >= 0, "cannot be negative");
  deck.require(block + "cfl", time.cfl > 0, "must be positive");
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
                            "on CUDA and one rank, replay a steady step as a graph")};
  deck.require("parthenon/mesh/pack_size", exec.pack_size == -1 || exec.pack_size >= 1,
               "must be positive, or -1");
  deck.require(block + "streams", exec.streams >= 1 && exec.streams <= 128,
               "must be from 1 to 128");
  return exec;
}

/// A part of a file's name, which must not lead out of the output folder or break an XDMF path.
std::string read_name(Deck& deck, const std::string& key, const std::string& fallback,
                      const char* help) {
  std::string name = deck.get_or(key, fallback, help);
  deck.require(
      key, name.find_first_of("/\\:") == std::string::npos && name.size() <= 100,
      "is part of a file's name, so it takes at most 100 characters, and no '/', '\\' or ':'");
  return name;
}

std::vector<Variable> read_variables(Deck& deck, const std::string& key,
                                     const Declarations& program) {
  std::vector<std::string> all_fields;
  all_fields.reserve(program.fields.size());
  std::string known;
  for (const Field& field : program.fields) all_fields.push_back(field.name());
  for (const NamedVariable& named : program.variables)
    known += (known.empty() ? "" : ", ") + named.variable.declaration().name();

  const auto same_letters = [](const std::string& a, const std::string& b) {
    return std::ranges::equal(
        a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
  };
  const auto name_of = [](const NamedVariable& named) {
    return named.variable.declaration().name();
  };
  std::vector<Variable> variables;
  for (const std::string& name :
       deck.get_or(key, all_fields, "what a snapshot holds; by default every field")) {
    auto found = std::ranges::find(program.variables, name, name_of);
    if (found == program.variables.end()) {
      found = std::ranges::find_if(program.variables, [&](const NamedVariable& named) {
        return same_letters(name_of(named), name);
      });
    }
    deck.require(key, found != program.variables.end(),
                 fmt::format("there is no variable '{}'; choose from {}", name, known));
    if (std::ranges::count(variables, found->variable.declaration(), &Variable::declaration) == 0)
      variables.push_back(found->variable);
  }
  return variables;
}

std::optional<OutputSettings> read_output(Deck& deck, const std::string& block,
                                          const std::string& stem, const Declarations& program) {
  const std::string type = deck.choose_name(block + "/file_type", {"hdf5", "hst", "rst", "png"}, {},
                                            "snapshots or a history");
  const std::string id =
      read_name(deck, block + "/id", "out" + block.substr(block.rfind("output") + 6),
                "the second part of its files' names");
  OutputSettings output{
      .kind = type == "hdf5" ? OutputSettings::Kind::snapshot : OutputSettings::Kind::history,
      .stem = stem + "." + id,
      .dt = deck.get_or<Real>(block + "/dt", -1, "time between outputs; negative for none"),
      .dn = deck.get_or<std::int64_t>(block + "/dn", -1, "cycles between outputs, instead of dt")};
  deck.require(block + "/dt", deck.has(block + "/dt") || deck.has(block + "/dn"),
               "an output needs dt or dn");
  deck.require(block + "/dn", output.dt < 0 || output.dn < 0,
               "give dt or dn, or make one of them negative");
  deck.require(block + "/dn", output.dn != 0, "must be positive, or negative for none");
  if (type == "hdf5") {
    output.contents.variables = read_variables(deck, block + "/variables", program);
    output.contents.single_precision =
        deck.get_or(block + "/single_precision_output", false, "write float32");
    int& level = output.contents.compression_level =
        deck.get_or(block + "/hdf5_compression_level", 0, "deflate, from 0 to 9");
    deck.require(block + "/hdf5_compression_level", level >= 0 && level <= 9,
                 "must be from 0 to 9");
  }
  if (output.dt < 0 && output.dn < 0) return std::nullopt;
  deck.require(block + "/file_type", type == "hdf5" || type == "hst",
               "this version writes hdf5 and hst only; a negative dt switches this output off");
  deck.require(block + "/file_type", type != "hdf5" || MESHPACK_HAS_HDF5, "this build has no HDF5");
  return output;
}

}  // namespace

SolverOptions Settings::solver_options(const Scheme& scheme) const {
  return {.scheme = scheme,
          .integrator = time.integrator,
          .cfl = time.cfl,
          .pack_size = max(exec.pack_size, 0),
          .replay = exec.replay};
}

Settings read_settings(Deck& deck, const Declarations& program, const std::string& program_name) {
  std::string problems;
  const auto section = [&](const auto& read) {
    try {
      read();
    } catch (const InputError& error) {
      problems += (problems.empty() ? "" : "\n") + std::string(error.what());
    }
  };
  Settings settings{};
  std::string stem;
  section([&] {
    stem =
        read_name(deck, "job/problem_id", program_name, "the problem, and the stem of file names");
    stem = read_name(deck, "parthenon/job/problem_id", stem,
                     "the stem of file names, if it is to differ");
  });
  section([&] { settings.mesh = read_mesh_settings(deck, program); });
  section([&] { settings.time = read_time(deck, program.time_unit); });
  section([&] { settings.exec = read_exec(deck); });
  for (const std::string& block : deck.blocks_starting_with("parthenon/output")) {
    section([&] {
      const std::optional<OutputSettings> output = read_output(deck, block, stem, program);
      if (!output) return;
      for (const OutputSettings& other : settings.outputs) {
        deck.require(block + "/id", other.kind != output->kind || other.stem != output->stem,
                     "another output writes files of the same names");
      }
      settings.outputs.push_back(*output);
    });
  }
  if (!problems.empty()) throw InputError(problems);
  return settings;
}

}  // namespace meshpack::detail
