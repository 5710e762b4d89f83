#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <meshpack/core/error.hpp>
#include <meshpack/core/internal.hpp>
#include <meshpack/deck/value.hpp>

namespace meshpack {

/// A key that the program asked a Deck for.
struct KeyDescription {
  std::string key;            ///< "block/key", as the program spelled it
  std::string default_value;  ///< empty if the key is required; "(none)" for an empty default
  std::string help;
  std::vector<std::string> choices;  ///< empty unless the key is a choice
};

namespace detail {

class DeckSurvey;

/// What a Deck throws for a key that is missing or rejected.
class KeyError : public InputError {
 public:
  KeyError(const std::string& message, KeyDescription its_key)
      : InputError(message), key(std::move(its_key)) {}

  KeyDescription key;
};

}  // namespace detail

/// A run's input: `key = value` lines under `<block>` headings; see docs/deck-syntax.md.
///
/// Keys are addressed as "block/key", in any letter case. The prefix `parthenon/` is optional,
/// except that `job` and `parthenon/job` are different blocks. The getters record what they were
/// asked for, so they are neither const nor thread-safe. Nothing is collective: ranks that parse
/// the same bytes get the same values and errors. Every error is an InputError.
class Deck {
 public:
  /// Reports all syntax errors in one message. `source_name` names the file in messages.
  static Deck parse(std::string_view bytes, const std::string& source_name);

  /// The raw bytes of a file or pipe. Refuses more than 16 MiB without reading on.
  static std::string read_file(const std::filesystem::path& path);

  static Deck load(const std::filesystem::path& path);

  /// Sets or adds a key from "block/key=value", which splits at the last `/` before the `=`.
  void apply_override(std::string_view assignment);

  /// Takes in the blocks and keys of `later`, whose values win.
  void merge(const Deck& later);

  /// Whether the deck sets `key`. This does not count as reading it.
  bool has(std::string_view key) const;

  /// The value of a required key. T is bool, int, std::int64_t, double, float, std::string, a
  /// std::vector of one of those, or a Vec<N>.
  template <class T>
  T get(std::string_view key, std::string_view help = {}) {
    T value{};
    read(key, value, /*is_required=*/true, help);
    return value;
  }

  /// The value of `key`, or `fallback` if the deck does not set it. A bad value is still an error.
  template <class T>
  T get_or(std::string_view key, T fallback, std::string_view help = {}) {
    read(key, fallback, /*is_required=*/false, help);
    return fallback;
  }
  std::string get_or(std::string_view key, const char* fallback, std::string_view help = {}) {
    return get_or(key, std::string(fallback), help);
  }

  /// The file that a required key names. A relative path starts at the working folder or, if
  /// nothing is there, beside the deck; `text` then has it in full, if a deck can hold that, so
  /// that a restart finds it again. Whether the file can be read is for the caller to find out.
  std::filesystem::path get_path(std::string_view key, std::string_view help = {});

  /// The choice that `key` names, in any letter case. With no fallback, the key is required.
  ///
  ///     deck.choose<Solver>("hydro/riemann", {{"hlle", hlle}, {"hllc", hllc}}, hlle)
  template <class T>
  T choose(std::string_view key, std::initializer_list<std::pair<std::string_view, T>> choices,
           std::optional<T> fallback = {}, std::string_view help = {}) {
    std::vector<std::string> names;
    std::optional<std::string> fallback_name;
    for (const auto& choice : choices) {
      names.emplace_back(choice.first);
      if constexpr (std::equality_comparable<T>) {
        if (fallback && !fallback_name && *fallback == choice.second) fallback_name = names.back();
      }
    }
    if (fallback && !fallback_name) fallback_name.emplace();
    const auto index = choose_index(key, names, fallback_name, help);
    return index ? choices.begin()[*index].second : fallback.value();
  }

  /// The same for names known only at run time. Returns the name as `names` spells it.
  std::string choose_name(std::string_view key, const std::vector<std::string>& names,
                          std::optional<std::string> fallback = {}, std::string_view help = {});

  /// Throws an InputError with the key's file, line and value (or its default), and `cause`.
  [[noreturn]] void reject(std::string_view key, std::string_view cause) const;

  /// Rejects `key` unless `condition` holds: `require("hydro/gamma", gamma > 1, "must exceed 1")`.
  void require(std::string_view key, bool condition, std::string_view cause) const;

  /// Lets the deck set `key` with no warning, although nothing reads it.
  void tolerate(detail::Internal, std::string_view key);

  /// The blocks whose names start with `prefix`, in deck order and in lower case. They have
  /// `parthenon/` if `prefix` has it. Empty blocks count, and so does one named just `prefix`.
  std::vector<std::string> blocks_starting_with(std::string_view prefix) const;

  /// Keys that one file set to different values, then keys that nothing has read so far.
  std::vector<std::string> warnings() const;

  /// The deck with merges and overrides applied, and without comments or defaults. It parses back
  /// to the same values.
  std::string text() const;

  /// Every key asked for so far, once each, in the order of first asking.
  std::vector<KeyDescription> known_keys() const;

 private:
  friend class detail::DeckSurvey;

  struct Setting {
    std::string key;  // "block/key", with the prefix if its source had it
    std::string value;
    std::string place;               // "file:line" or "command line"
    std::filesystem::path folder{};  // of that file
  };
  struct Block {
    std::string name;
    std::vector<std::string> key_identities;
  };

  static Deck parse_leniently(std::string_view bytes, const std::string& source_name,
                              std::string& errors);

  /// Leaves `value` as it is if an optional key is absent.
  template <class T>
  void read(std::string_view key, T& value, bool is_required, std::string_view help) {
    static_assert(detail::is_deck_value<T>,
                  "read a deck's value as bool, int, std::int64_t, double, float, std::string, a "
                  "std::vector of one of those, or a meshpack::Vec<N>");
    if constexpr (detail::is_deck_value<T>) {
      std::optional<std::string> fallback_text;
      if (!is_required) fallback_text = detail::deck_value_text(value);
      const Setting* setting = ask(key, fallback_text, help, {});
      if (!setting) return;
      try {
        detail::read_deck_value(setting->value, value);
      } catch (const InputError& error) {
        reject(key, error.what());
      }
    }
  }

  /// Records the question. Returns null if the fallback applies, and throws if there is none.
  const Setting* ask(std::string_view key, const std::optional<std::string>& fallback,
                     std::string_view help, const std::vector<std::string>& choices);
  /// Returns nothing if the fallback applies.
  std::optional<std::size_t> choose_index(std::string_view key,
                                          const std::vector<std::string>& names,
                                          const std::optional<std::string>& fallback,
                                          std::string_view help);
  [[noreturn]] void throw_missing(const KeyDescription& wanted) const;
  std::string describe_unread(const std::string& identity) const;
  /// A clause on the unread key that is another code's spelling of `key`, or else nothing.
  std::string point_to_other_spelling(std::string_view key) const;
  std::string source_names() const;

  const Setting* find(std::string_view key) const;
  Block& open_block(const std::string& name);
  void set(Block& block, Setting setting);
  void remember(KeyDescription description);

  // The maps are indexed by identity: see names.hpp.
  std::vector<std::string> sources_;
  std::vector<Block> blocks_;
  std::map<std::string, std::size_t> block_positions_;
  std::map<std::string, Setting> settings_;
  std::vector<KeyDescription> known_keys_;
  std::map<std::string, std::size_t> known_positions_;
  std::set<std::string> tolerated_;
  std::vector<std::string> duplicate_warnings_;
};

}  // namespace meshpack
