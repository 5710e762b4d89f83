#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <meshpack/deck/deck.hpp>

namespace meshpack::detail {

/// What a run's deck is made of. Later parts win.
struct DeckSources {
  struct File {
    std::string name;
    std::string bytes;
  };
  std::vector<File> files;
  std::vector<std::string> overrides;

  Deck load() const;
};

/// Learns what a program would say about a whole deck, although the program stops at its first
/// error. It gives each faulty key a stand-in value and has the program start over, so the program
/// never goes on with a value that it has refused.
class DeckSurvey {
 public:
  /// Reads all the keys that it wants, and changes nothing else. It is called many times, with
  /// the standard output muted.
  using Program = std::function<void(Deck&)>;

  DeckSurvey(const DeckSources& sources, Program program);

  /// One on each line, in the order of finding, and then the warnings; empty if there is no error.
  std::string problems() const;

  /// The keys that the program asks for, with this deck or with any one of its choices changed.
  /// Only those choices are varied for which `vary(key)` holds.
  std::vector<KeyDescription> keys(const std::function<bool(const std::string&)>& vary) const;

 private:
  struct StandIn {
    std::string key;
    std::vector<std::string> candidates;  ///< the likeliest first; an empty one leaves the key out
    std::size_t chosen = 0;
  };
  /// How one call of the program ended.
  struct Outcome {
    std::optional<Deck> deck;  ///< if it went through
    std::optional<KeyError> error;
    std::string message;

    std::int64_t progress() const;
  };

  DeckSurvey(Deck deck, Program program);
  void explore();
  Outcome attempt();
  bool try_other_stand_ins(Outcome& outcome);
  bool has_stand_in(const std::string& key) const;
  std::vector<std::string> candidates_for(const KeyDescription& key) const;
  void report(const std::string& line);

  Program program_;
  Deck deck_;
  std::vector<StandIn> stand_ins_;
  std::vector<std::string> problems_;
  std::optional<Deck> read_deck_;  // once the program has gone through
  bool guessed_a_choice_ = false;
  int attempts_ = 0;
};

}  // namespace meshpack::detail
