#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include <meshpack/driver/analysis_settings.hpp>
#include <meshpack/driver/history_columns.hpp>
#include <meshpack/driver/named_components.hpp>
#include <meshpack/driver/output_settings.hpp>

namespace meshpack::detail {
namespace {

void read_variables(Deck& deck, const std::string& block, const Declarations& program,
                    OutputSettings& output) {
  std::vector<NamedComponent> choices;
  choices.reserve(program.variables.size() + program.block_fields.size());
  for (const NamedVariable& named : program.variables)
    choices.push_back({named.variable.declaration().name(), &named, 0});
  for (int n = 0; n < std::ssize(program.block_fields); ++n)
    choices.push_back({program.block_fields[n].name(), nullptr, n});
  const auto names = read_variable_names(deck, block);
  if (names.empty()) {
    output.variables = {program.fields.begin(), program.fields.end()};
    output.block_fields = program.block_fields;
  }
  std::set<const NamedComponent*> taken;
  for (const std::string& name : names) {
    const NamedComponent& choice = find_choice(deck, block + "/variables", choices, name);
    if (!taken.insert(&choice).second) continue;
    if (choice.variable) {
      output.variables.push_back(choice.variable->variable);
    } else {
      output.block_fields.push_back(program.block_fields[choice.component]);
    }
  }
}

}  // namespace

const char* OutputSettings::extension() const {
  return std::array{"phdf", "hst", "rhdf", "png", "h5"}[static_cast<int>(kind)];
}

std::string read_file_name_part(Deck& deck, const std::string& key, const std::string& fallback,
                                const char* help) {
  std::string name = deck.get_or(key, fallback, help);
  deck.require(
      key, name.find_first_of("/\\:") == std::string::npos && name.size() <= 100,
      "is part of a file's name, so it takes at most 100 characters, and no '/', '\\' or ':'");
  return name;
}

std::optional<OutputSettings> read_output(Deck& deck, const std::string& block,
                                          const Declarations& program, int max_level,
                                          std::vector<std::string>& warnings) {
  using enum OutputSettings::Kind;
  const std::string type =
      deck.choose_name(block + "/file_type",
                       {"hdf5", "hst", "rst", "png", "slice", "projection", "profile", "histogram"},
                       {}, "snapshots, a history, checkpoints, pictures or a reduced output");
  OutputSettings output{
      .kind = type == "hdf5"  ? snapshot
              : type == "hst" ? history
              : type == "rst" ? checkpoint
              : type == "png" ? picture
                              : reduced,
      .id =
          read_file_name_part(deck, block + "/id", "out" + block.substr(block.rfind("output") + 6),
                              "the second part of its files' names"),
      .dt = deck.get_or<double>(block + "/dt", -1, "time between outputs; negative for none"),
      .dn = deck.get_or<std::int64_t>(block + "/dn", -1, "cycles between outputs, instead of dt"),
      .block = block};
  deck.require(block + "/dt", deck.has(block + "/dt") || deck.has(block + "/dn"),
               "an output needs dt or dn");
  deck.require(block + "/dn", output.dt < 0 || output.dn < 0,
               "give dt or dn, or make one of them negative");
  deck.require(block + "/dn", output.dn != 0, "must be positive, or negative for none");
  if (output.kind == snapshot) {
    read_variables(deck, block, program, output);
    output.single_precision =
        deck.get_or(block + "/single_precision_output", false, "for hdf5, write float32");
    output.xdmf = deck.get_or(block + "/xdmf", true, "for hdf5, describe each file for ParaView");
  }
  if (output.kind == history) {
    const bool rescues = std::ranges::any_of(program.evolutions, [](const Evolution& one) {
      return one.scheme.first_order_flux_correct && one.kernels->traits().rescues;
    });
    output.chose_repair_columns = deck.has(block + "/repair_columns");
    output.repair_columns = deck.get_or(block + "/repair_columns", rescues,
                                        "for hst, add what floors and first-order flux correction "
                                        "have done; by default if that may break conservation");
    for (const std::string& name : repeated_names(history_names(program, output.repair_columns))) {
      if (output.dt >= 0 || output.dn >= 0)
        warnings.push_back(fmt::format("{}: more than one column is named '{}'", block, name));
    }
  }
  if (output.kind == snapshot || output.kind == checkpoint) {
    const std::string key = block + "/hdf5_compression_level";
    output.compression_level = deck.get_or(key, 0, "for hdf5 and rst, deflate from 0 to 9");
    deck.require(key, output.compression_level >= 0 && output.compression_level <= 9,
                 "must be from 0 to 9");
  }
  if (output.kind == picture) output.picture = read_picture(deck, block, program, warnings);
  if (output.kind == reduced)
    output.analysis = read_analysis(deck, block, type, program, max_level);
  if (output.dt < 0 && output.dn < 0) return std::nullopt;
  const bool needs_hdf5 = output.kind != history && output.kind != picture;
  deck.require(block + "/file_type", !needs_hdf5 || MESHPACK_HAS_HDF5, "this build has no HDF5");
  return output;
}

}  // namespace meshpack::detail
