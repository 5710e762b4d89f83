#pragma once

#include <deque>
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
/// error. The faulty key gets a stand-in, and the program starts over; so it never goes on with a
/// value that it has refused. A stand-in changes only if it is refused in turn.
class DeckSurvey {
 public:
  /// Reads all the keys that it wants, and changes nothing else. Its standard output is muted.
  using Program = std::function<void(Deck&)>;
  /// A stand-in for a key that must agree with others in the deck, or else an empty text.
  using Hint = std::function<std::string(Deck, const std::string& key)>;

  DeckSurvey(const DeckSources& sources, Program program, Hint hint = {});

  /// One on each line, in the order of finding, and then the warnings; empty if there is no error.
  std::string problems() const;

  /// The keys that the program asks for, with this deck or with any one of its choices changed.
  /// Only those choices are varied for which `vary(key)` holds.
  std::vector<KeyDescription> keys(const std::function<bool(const std::string&)>& vary) const;

 private:
  struct StandIn {
    std::string key;
    std::deque<std::string> values;  ///< the first applies; an empty one leaves the key out
  };

  void run_to_the_end();
  Deck with_stand_ins() const;
  std::deque<std::string> values_for(const KeyDescription& key) const;
  void report(const std::string& line);

  Program program_;
  Hint hint_;
  Deck deck_;
  std::vector<StandIn> stand_ins_;
  std::vector<KeyDescription> faulty_keys_;
  std::vector<std::string> problems_;
  std::optional<Deck> read_deck_;  // once the program has gone through
  bool guessed_a_choice_ = false;
};

}  // namespace meshpack::detail
