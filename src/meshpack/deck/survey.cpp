#include <algorithm>
#include <cstdio>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <meshpack/deck/names.hpp>
#include <meshpack/deck/survey.hpp>
#include <meshpack/deck/text.hpp>

namespace meshpack::detail {
namespace {

/// Beyond this, a survey reports what it has.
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

std::string block_part(const std::string& key) { return key.substr(0, key.rfind('/')); }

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

DeckSurvey::DeckSurvey(const DeckSources& sources, Program program, Hint hint)
    : program_(std::move(program)), hint_(std::move(hint)) {
  for (const DeckSources::File& file : sources.files) {
    std::string errors;
    deck_.merge(Deck::parse_leniently(file.bytes, file.name, errors));
    for (const std::string& line : lines_of(errors)) problems_.push_back(line);
  }
  if (deck_.settings_.empty() && !problems_.empty()) return;  // it is no deck at all
  for (const std::string& assignment : sources.overrides) {
    try {
      deck_.apply_override(assignment);
    } catch (const InputError& error) {
      problems_.emplace_back(error.what());
    }
  }
  run_to_the_end();
}

void DeckSurvey::run_to_the_end() {
  const MutedOutput muted;
  std::vector<std::string> unreported;  // of the last error that no stand-in was the cause of
  while (true) {
    std::optional<KeyDescription> key;
    std::vector<std::string> lines;
    try {
      Deck deck = with_stand_ins();
      program_(deck);
      read_deck_ = std::move(deck);
      return;
    } catch (const std::exception& error) {
      if (const auto* const of_key = dynamic_cast<const KeyError*>(&error)) key = of_key->key;
      lines = lines_of(error.what());
    }

    // An error that names no key is laid on the newest stand-in.
    const auto refused = std::ranges::find_if(stand_ins_, [&](const StandIn& each) {
      return key ? key_identity(each.key) == key_identity(key->key) : &each == &stand_ins_.back();
    });
    if (refused != stand_ins_.end()) {
      if (unreported.empty() && !key) unreported = lines;
      if (refused->values.size() == 1) break;
      refused->values.pop_front();
      continue;
    }
    unreported = lines;
    if (!key || stand_ins_.size() == most_stand_ins) break;
    // A guessed choice may be the only reason why a whole block is missed.
    if (!guessed_a_choice_ || deck_.block_positions_.contains(block_identity(block_part(key->key))))
      report(lines.front());
    unreported.erase(unreported.begin());
    stand_ins_.push_back({key->key, values_for(*key)});
    faulty_keys_.push_back(*key);
    guessed_a_choice_ = guessed_a_choice_ || !key->choices.empty();
  }
  for (const std::string& line : unreported) report(line);
  if (!stand_ins_.empty()) problems_.emplace_back("there may be more, which these hide");
}

Deck DeckSurvey::with_stand_ins() const {
  Deck deck = deck_;
  for (const auto& [key, values] : stand_ins_) {
    Deck::Block& block = deck.open_block(lower_case(block_part(key)));
    if (values.front().empty()) {
      deck.settings_.erase(key_identity(key));
      std::erase(block.key_identities, key_identity(key));
    } else {
      deck.set(block, {key, values.front(), "assumed"});
    }
  }
  return deck;
}

/// The likeliest first.
std::deque<std::string> DeckSurvey::values_for(const KeyDescription& key) const {
  if (!key.choices.empty()) {
    const Deck::Setting* const given = deck_.find(key.key);
    const std::string typed = fmt::format("/{}", lower_case(given ? given->value : ""));
    std::deque<std::string> choices(key.choices.begin(), key.choices.end());
    std::ranges::sort(choices, {}, [&](const std::string& choice) {
      const int otherwise = choice == key.default_value ? 100 : 101;
      return std::pair(
          typo_distance(typed, fmt::format("/{}", lower_case(choice))).value_or(otherwise),
          std::ranges::find(key.choices, choice));
    });
    return choices;
  }
  // No large whole number: a program might take it for a count of things to make.
  std::deque<std::string> values{"1", "2",  "0.5", "1, 1, 1",   "1, 1",
                                 "0", "-1", "64",  "1000000.5", "1.5"};
  if (!key.default_value.empty()) values.emplace_front();
  if (std::string hint = hint_ ? hint_(deck_, key.key) : ""; !hint.empty())
    values.push_front(std::move(hint));
  return values;
}

void DeckSurvey::report(const std::string& line) {
  // One error is enough for a line of a file, as for a value that is empty and so no number.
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
  // A check of one key against another may have failed only because of these.
  std::string assumed;
  for (const auto& [key, values] : stand_ins_) {
    if (&key == &stand_ins_.back().key || values.front().empty()) continue;
    assumed += fmt::format("{} {} = {}", assumed.empty() ? "" : ";", key, values.front());
  }
  if (!assumed.empty()) lines.push_back("note: to read on, the check assumed" + assumed);
  std::string text;
  for (const std::string& line : lines) text += (text.empty() ? "" : "\n") + line;
  return text;
}

std::vector<KeyDescription> DeckSurvey::keys(
    const std::function<bool(const std::string&)>& vary) const {
  if (!read_deck_) return {};
  Deck all;
  const auto learn_from = [&](const DeckSurvey& survey) {
    // No stand-in will do for some keys, such as the name of a file.
    for (const KeyDescription& key :
         survey.read_deck_ ? survey.read_deck_->known_keys_ : survey.faulty_keys_) {
      if (!all.known_positions_.contains(key_identity(key.key))) all.remember(key);
    }
  };
  learn_from(*this);
  for (const KeyDescription& key : all.known_keys()) {
    if (!vary(key.key)) continue;
    const Deck::Setting* const taken = read_deck_->find(key.key);
    for (const std::string& choice : key.choices) {
      if (choice == (taken ? taken->value : key.default_value)) continue;
      DeckSurvey varied = *this;
      varied.read_deck_.reset();
      std::erase_if(varied.stand_ins_, [&](const StandIn& each) { return each.key == key.key; });
      varied.deck_.apply_override(key.key + "=" + choice);
      varied.run_to_the_end();
      learn_from(varied);
    }
  }
  return all.known_keys_;
}

}  // namespace meshpack::detail
