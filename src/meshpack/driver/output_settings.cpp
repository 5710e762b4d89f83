#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include <meshpack/deck/text.hpp>
#include <meshpack/driver/history_columns.hpp>
#include <meshpack/driver/mesh_settings.hpp>
#include <meshpack/driver/output_settings.hpp>

namespace meshpack::detail {
namespace {

constexpr const char* variables_help =
    "for hdf5 a list, by default every field; for png one component or variable, by default the "
    "first";

/// The choice of just this name, or else the one that differs only in letter case.
const NamedComponent& find_choice(const Deck& deck, const std::string& key,
                                  const std::vector<NamedComponent>& choices,
                                  const std::string& name) {
  auto found = std::ranges::find(choices, name, &NamedComponent::name);
  if (found == choices.end()) {
    found = std::ranges::find(choices, lower_case(name),
                              [](const NamedComponent& choice) { return lower_case(choice.name); });
  }
  if (found != choices.end()) return *found;
  std::vector<std::string> known(choices.size());
  std::ranges::transform(choices, known.begin(), &NamedComponent::name);
  deck.reject(key, fmt::format("there is no variable '{}'; choose from {}", excerpt(name),
                               deck_value_text(known)));
}

void read_variables(Deck& deck, const std::string& key, const Declarations& program,
                    OutputSettings& output) {
  std::vector<NamedComponent> choices;
  choices.reserve(program.variables.size() + program.block_fields.size());
  for (const NamedVariable& named : program.variables)
    choices.push_back({named.variable.declaration().name(), &named, 0});
  for (int n = 0; n < std::ssize(program.block_fields); ++n)
    choices.push_back({program.block_fields[n].name(), nullptr, n});
  const auto names = deck.get_or<std::vector<std::string>>(key, {}, variables_help);
  if (names.empty()) {
    output.variables = {program.fields.begin(), program.fields.end()};
    output.block_fields = program.block_fields;
  }
  std::set<const NamedComponent*> taken;
  for (const std::string& name : names) {
    const NamedComponent& choice = find_choice(deck, key, choices, name);
    if (!taken.insert(&choice).second) continue;
    if (choice.variable) {
      output.variables.push_back(choice.variable->variable);
    } else {
      output.block_fields.push_back(program.block_fields[choice.component]);
    }
  }
}

std::optional<Real> read_number_if_given(Deck& deck, const std::string& key, const char* help) {
  const auto numbers = deck.get_or<std::vector<Real>>(key, {}, help);
  deck.require(key, numbers.size() <= 1, "expected one number; write 0.5 for 0,5");
  return numbers.empty() ? std::nullopt : std::optional(numbers.front());
}

Picture read_picture(Deck& deck, const std::string& block, const Declarations& program,
                     std::vector<std::string>& warnings) {
  const std::string key = block + "/variables";
  const std::vector<NamedComponent> choices = named_components(program);
  deck.require(block + "/file_type", !choices.empty(), "this program has no variable to draw");
  const auto names = deck.get_or<std::vector<std::string>>(key, {}, variables_help);
  if (names.size() > 1)
    warnings.push_back(fmt::format("{}: a picture shows only the first, {}", key, names.front()));
  const NamedComponent& shown =
      names.empty() ? choices.front() : find_choice(deck, key, choices, names.front());

  // The picture is checked after each key, so that an error names the one that caused it.
  Picture picture{shown.variable->variable, shown.component};
  const MeshSpec domain = read_domain(deck);
  const auto check = [&](const char* name) {
    try {
      picture.validate(domain);
    } catch (const InputError& error) {
      deck.reject(block + name, error.what());
    }
  };
  check("/variables");
  const int axis = deck.choose<int>(
      block + "/slice_axis", {{"auto", -1}, {"x1", 0}, {"x2", 1}, {"x3", 2}}, -1,
      "for png, the normal of the slice; auto is the last inactive axis, or else x3");
  if (axis >= 0) picture.axis = static_cast<Axis>(axis);
  check("/slice_axis");
  picture.position = read_number_if_given(deck, block + "/slice_position",
                                          "for png, where it cuts; by default in the middle");
  check("/slice_position");
  picture.log_scale = deck.get_or(block + "/log_scale", false, "for png, a logarithmic scale");
  picture.minimum = read_number_if_given(deck, block + "/minimum",
                                         "for png, the scale's low end; by default the slice's");
  check("/minimum");
  picture.maximum = read_number_if_given(deck, block + "/maximum",
                                         "for png, the scale's high end; by default the slice's");
  check("/maximum");
  picture.outlines = deck.get_or(block + "/outlines", true, "for png, draw the blocks' outlines");
  return picture;
}

}  // namespace

const char* OutputSettings::extension() const {
  return std::array{"phdf", "hst", "rhdf", "png"}[static_cast<int>(kind)];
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
                                          const Declarations& program,
                                          std::vector<std::string>& warnings) {
  using enum OutputSettings::Kind;
  OutputSettings output{
      .kind = deck.choose<OutputSettings::Kind>(
          block + "/file_type",
          {{"hdf5", snapshot}, {"hst", history}, {"rst", checkpoint}, {"png", picture}}, {},
          "snapshots, a history, checkpoints or pictures"),
      .id =
          read_file_name_part(deck, block + "/id", "out" + block.substr(block.rfind("output") + 6),
                              "the second part of its files' names"),
      .dt = deck.get_or<double>(block + "/dt", -1, "time between outputs; negative for none"),
      .dn = deck.get_or<std::int64_t>(block + "/dn", -1, "cycles between outputs, instead of dt")};
  deck.require(block + "/dt", deck.has(block + "/dt") || deck.has(block + "/dn"),
               "an output needs dt or dn");
  deck.require(block + "/dn", output.dt < 0 || output.dn < 0,
               "give dt or dn, or make one of them negative");
  deck.require(block + "/dn", output.dn != 0, "must be positive, or negative for none");
  if (output.kind == snapshot) {
    read_variables(deck, block + "/variables", program, output);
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
  const bool needs_hdf5 = output.kind == snapshot || output.kind == checkpoint;
  if (needs_hdf5) {
    const std::string key = block + "/hdf5_compression_level";
    output.compression_level = deck.get_or(key, 0, "for hdf5 and rst, deflate from 0 to 9");
    deck.require(key, output.compression_level >= 0 && output.compression_level <= 9,
                 "must be from 0 to 9");
  }
  if (output.kind == picture) output.picture = read_picture(deck, block, program, warnings);
  if (output.dt < 0 && output.dn < 0) return std::nullopt;
  deck.require(block + "/file_type", !needs_hdf5 || MESHPACK_HAS_HDF5, "this build has no HDF5");
  return output;
}

}  // namespace meshpack::detail
