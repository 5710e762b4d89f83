#include <algorithm>
#include <cstdio>
#include <limits>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <meshpack/deck/names.hpp>
#include <meshpack/deck/survey.hpp>
#include <meshpack/deck/text.hpp>

namespace meshpack::detail {
namespace {

/// Beyond these, a survey reports what it has.
constexpr int most_attempts = 5000;
constexpr std::size_t most_stand_ins = 100;

/// Discards the standard output for a scope, or what a program announces would come many times.
class MutedOutput {
 public:
  MutedOutput() {
    std::fflush(stdout);
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (usual_ >= 0) dup2(nowhere, STDOUT_FILENO);
    close(nowhere);
  }
  ~MutedOutput() {
    std::fflush(stdout);
    dup2(usual_, STDOUT_FILENO);
    close(usual_);
  }
  MutedOutput(const MutedOutput&) = delete;
  MutedOutput& operator=(const MutedOutput&) = delete;

 private:
  int usual_ = dup(STDOUT_FILENO);
};

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace

Deck DeckSources::load() const {
  Deck deck;
  for (const File& file : files) deck.merge(Deck::parse(file.bytes, file.name));
  for (const std::string& assignment : overrides) deck.apply_override(assignment);
  return deck;
}

DeckSurvey::DeckSurvey(const DeckSources& sources, Program program) : program_(std::move(program)) {
  for (const DeckSources::File& file : sources.files) {
    std::string complaints;
    deck_.merge(Deck::parse_leniently(file.bytes, file.name, complaints));
    for (const std::string& line : lines_of(complaints)) problems_.push_back(line);
  }
  if (deck_.settings_.empty() && !problems_.empty()) return;  // it is no deck at all
  for (const std::string& assignment : sources.overrides) {
    try {
      deck_.apply_override(assignment);
    } catch (const InputError& error) {
      problems_.emplace_back(error.what());
    }
  }
  explore();
}

DeckSurvey::DeckSurvey(Deck deck, Program program)
    : program_(std::move(program)), deck_(std::move(deck)) {
  explore();
}

std::int64_t DeckSurvey::Outcome::progress() const {
  return deck ? std::numeric_limits<std::int64_t>::max() : error ? error->question : 0;
}

DeckSurvey::Outcome DeckSurvey::attempt() {
  ++attempts_;
  Deck deck = deck_;
  for (const StandIn& stand_in : stand_ins_) {
    const std::string& value = stand_in.candidates[stand_in.chosen];
    const std::string block = lower_case(stand_in.key.substr(0, stand_in.key.rfind('/')));
    if (!value.empty()) {
      deck.set(deck.open_block(block), {stand_in.key, value, "assumed"});
    } else if (const std::string key = key_identity(stand_in.key); deck.settings_.erase(key) > 0) {
      std::erase(deck.open_block(block).key_identities, key);
    }
  }
  try {
    program_(deck);
    return {std::move(deck)};
  } catch (const KeyError& error) {
    return {{}, error, error.what()};
  } catch (const std::exception& error) {
    return {{}, {}, error.what()};
  }
}

void DeckSurvey::explore() {
  const MutedOutput muted;
  Outcome outcome = attempt();
  while (!outcome.deck) {
    const bool is_new = outcome.error && !has_stand_in(outcome.error->key.key);
    // A stand-in may be what the program objects to, and then the deck is not to blame.
    if (!(is_new && outcome.error->malformed) && try_other_stand_ins(outcome)) continue;
    const std::vector<std::string> lines = lines_of(outcome.message);
    if (!is_new || stand_ins_.size() == most_stand_ins || attempts_ >= most_attempts) {
      for (std::size_t n = outcome.error && !is_new ? 1 : 0; n < lines.size(); ++n)
        report(lines[n]);
      if (!stand_ins_.empty()) problems_.emplace_back("there may be more, which these hide");
      return;
    }
    report(lines.front());
    const KeyDescription& key = outcome.error->key;
    stand_ins_.push_back({key.key, candidates_for(key)});
    guessed_a_choice_ = guessed_a_choice_ || !key.choices.empty();
    outcome = attempt();
  }
  read_deck_ = std::move(outcome.deck);
}

/// Keeps the first change of one stand-in that takes the program further.
bool DeckSurvey::try_other_stand_ins(Outcome& outcome) {
  for (std::size_t n = stand_ins_.size(); n-- > 0;) {
    StandIn& stand_in = stand_ins_[n];
    const std::size_t present = stand_in.chosen;
    for (std::size_t other = 0; other < stand_in.candidates.size(); ++other) {
      if (other == present || attempts_ >= most_attempts) continue;
      stand_in.chosen = other;
      Outcome next = attempt();
      if (next.progress() <= outcome.progress()) continue;
      outcome = std::move(next);
      return true;
    }
    stand_in.chosen = present;
  }
  return false;
}

bool DeckSurvey::has_stand_in(const std::string& key) const {
  return std::ranges::any_of(stand_ins_, [&](const StandIn& stand_in) {
    return key_identity(stand_in.key) == key_identity(key);
  });
}

std::vector<std::string> DeckSurvey::candidates_for(const KeyDescription& key) const {
  const Deck::Setting* const given = deck_.find(key.key);
  std::vector<std::string> candidates = key.choices;
  if (!candidates.empty()) {
    const std::string typed = fmt::format("/{}", lower_case(given ? given->value : ""));
    std::ranges::sort(candidates, {}, [&](const std::string& choice) {
      const int otherwise = choice == key.default_value ? 100 : 101;
      return std::pair(
          slip_distance(typed, fmt::format("/{}", lower_case(choice))).value_or(otherwise),
          std::ranges::find(key.choices, choice));
    });
    return candidates;
  }
  if (!key.default_value.empty()) candidates.emplace_back();
  // A key of the same name elsewhere tends to fit: a mesh's nx1 for a block's, or the reverse.
  const std::string name = lower_case(key.key.substr(key.key.rfind('/')));
  for (const auto& [identity, setting] : deck_.settings_) {
    if (identity.ends_with(name) && &setting != given && candidates.size() < 4)
      candidates.push_back(setting.value);
  }
  // No large whole number: a program might take it for a count of things to make.
  for (const char* value :
       {"1", "2", "0.5", "0", "-1", "64", "1000000.5", "-1000000.5", "1, 1", "1, 1, 1"})
    candidates.emplace_back(value);
  return candidates;
}

void DeckSurvey::report(const std::string& line) {
  // One complaint is enough for a line of a file, as for a value that is empty and so no number.
  const std::string place = line.substr(0, line.find(": "));
  const bool is_line_of_file = place.find(':') != std::string::npos && is_digit(place.back());
  const bool is_known = std::ranges::any_of(problems_, [&](const std::string& earlier) {
    return earlier == line || (is_line_of_file && earlier.starts_with(place + ": "));
  });
  if (!is_known && place != "assumed") problems_.push_back(line);
}

std::string DeckSurvey::problems() const {
  if (problems_.empty()) return "";
  std::vector<std::string> lines = problems_;
  for (const std::string& warning :
       read_deck_ ? read_deck_->warnings() : deck_.duplicate_warnings_) {
    // A guessed choice may be the only reason why a key went unread.
    if (!guessed_a_choice_ || !warning.ends_with("nothing read it"))
      lines.push_back("warning: " + warning);
  }
  std::string text;
  for (const std::string& line : lines) text += (text.empty() ? "" : "\n") + line;
  return text;
}

std::vector<KeyDescription> DeckSurvey::keys(
    const std::function<bool(const std::string&)>& vary) const {
  Deck all;
  const auto learn_from = [&](const DeckSurvey& survey) {
    if (!survey.read_deck_) return;
    for (const KeyDescription& key : survey.read_deck_->known_keys_) {
      if (!all.known_positions_.contains(key_identity(key.key))) all.remember(key);
    }
  };
  learn_from(*this);
  for (const KeyDescription& key : all.known_keys()) {
    if (!vary(key.key)) continue;
    for (const std::string& choice : key.choices) {
      Deck varied = deck_;
      varied.apply_override(key.key + "=" + choice);
      learn_from(DeckSurvey(std::move(varied), program_));
    }
  }
  return all.known_keys_;
}

}  // namespace meshpack::detail
