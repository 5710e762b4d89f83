#include <map>

#include <fmt/core.h>

#include <meshpack/deck/names.hpp>
#include <meshpack/deck/survey.hpp>
#include <meshpack/driver/help.hpp>
#include <meshpack/driver/settings.hpp>

namespace meshpack::detail {
namespace {

constexpr const char* deck_with_every_block =
    "<mesh>\nnx1 = 16\nx1min = 0\nx1max = 1\n<time>\ntlim = 1\n<static_refinementN>\nlevel = 1\n"
    "<refinementN>\nfield = FIELD\n<outputN>\nfile_type = hdf5\ndt = -1\n";

/// Programs tend to accept a cube, whatever else they do.
constexpr const char* deck_of_a_cube =
    "<mesh>\nnx1 = 16\nnx2 = 16\nnx3 = 16\nx1min = -1\nx2min = -1\nx3min = -1\n"
    "x1max = 1\nx2max = 1\nx3max = 1\n";

std::string setting_text(const KeyDescription& key) {
  if (key.default_value.empty()) return key.key + " (required)";
  // Such a default follows from other keys, and the description says how.
  if (key.help.find("by default") != std::string::npos) return key.key;
  return key.key + " = " + key.default_value;
}

}  // namespace

std::string usage_text(const std::string& program_name, const OwnFlags& flags) {
  return fmt::format(
      "usage: {0} -i DECK [-d DIR] [-t HH:MM:SS] [block/key=value ...]\n"
      "       {0} -r FILE.rhdf|DIR [-i DECK] [-d DIR] [-t HH:MM:SS] [block/key=value ...]\n\n"
      "  -i DECK      the input deck; block/key=value overrides it\n"
      "  -r FILE      go on from a checkpoint; -i and overrides change its deck\n"
      "  -r DIR       go on from the newest whole checkpoint in a folder\n"
      "  -d DIR       the output folder, which is created (default: that of -r DIR, or .)\n"
      "  -t HH:MM:SS  stop with a checkpoint after this wall time, as on SIGTERM or SIGUSR1\n"
      "               (D-HH:MM:SS has days too)\n"
      "  --strict     make every warning about the deck an error\n"
      "  -n           list every problem of the deck and the checkpoint, and stop\n"
      "  -m RANKS     print the mesh, its partition and the memory per rank, and stop\n"
      "  -c           print how this program was built\n"
      "  -h           print this; with -i DECK, list the keys that {0} reads for that deck\n"
      "  --kokkos-*   passed to Kokkos\n{1}\n"
      "Exit status: 0 done, 2 bad input, 1 a failure while running.\n",
      program_name, flags.help());
}

std::string keys_text(const std::string& owner, const std::vector<KeyDescription>& keys) {
  if (keys.empty()) return "";
  std::multimap<std::string, KeyDescription> by_block;
  for (const KeyDescription& key : keys)
    by_block.emplace(key.key.substr(0, key.key.rfind('/')), key);
  std::string text = fmt::format("\nKeys of {}, with their defaults:\n", owner);
  for (const auto& [block, key] : by_block) {
    const std::string choices =
        key.choices.empty() ? "" : fmt::format(" [{}]", deck_value_text(key.choices));
    text += fmt::format("  {:<50}  {}{}\n", setting_text(key), key.help, choices);
  }
  return text;
}

std::vector<KeyDescription> keys_of_driver() {
  const DeckSurvey survey({{{"", deck_with_every_block}}, {}}, [](Deck& deck) {
    Simulation example(internal, Communicator(), std::move(deck), ".");
    example.add_field("FIELD");
    read_settings(example.deck(), example.declarations(internal), "PROGRAM");
    deck = std::move(example.deck());
  });
  std::vector<KeyDescription> keys = survey.keys([](const std::string& key) {
    return key.ends_with("/file_type") || key.ends_with("/method");
  });
  for (KeyDescription& key : keys) {
    if (key.key.ends_with("/field")) key.choices.clear();
    // The deck has put the blocks' names in lower case, and `N` stands for a number.
    if (const std::size_t slash = key.key.rfind('/'); key.key.find("n/", slash - 1) == slash - 1)
      key.key[slash - 1] = 'N';
    if (key.default_value == "outn") key.default_value = "outN";
  }
  return keys;
}

std::vector<KeyDescription> keys_of_program(const SetUp& set_up, OwnFlags& flags) {
  const DeckSurvey survey({{{"", deck_of_a_cube}}, {}}, [&](Deck& deck) {
    Simulation trial(internal, Communicator(), std::move(deck), ".", flags);
    trial.set_up(internal, set_up, false);
    TimeSettings time{};
    read_stepping(trial.deck(), trial.declarations(internal), time);
    flags = trial.flags(internal);
    deck = std::move(trial.deck());
  });
  std::vector<KeyDescription> keys = survey.keys([](const std::string&) { return true; });
  std::erase_if(keys, [](const KeyDescription& key) {
    const std::string identity = key_identity(key.key);
    return identity.starts_with("mesh/") || identity.starts_with("meshblock/");
  });
  return keys;
}

}  // namespace meshpack::detail
