// What a Deck says about keys that are missing, rejected or never read.
#include <limits>

#include <fmt/core.h>

#include <meshpack/deck/deck.hpp>
#include <meshpack/deck/names.hpp>
#include <meshpack/deck/other_spellings.hpp>
#include <meshpack/deck/text.hpp>

namespace meshpack {

void Deck::reject(std::string_view key, std::string_view cause) const {
  const auto known = known_positions_.find(detail::key_identity(key));
  KeyDescription description = known == known_positions_.end() ? KeyDescription{std::string(key)}
                                                               : known_keys_[known->second];
  std::string subject;
  if (const Setting* setting = find(key)) {
    subject =
        fmt::format("{}: {} = {}", setting->place, setting->key, detail::excerpt(setting->value));
  } else if (description.default_value.empty()) {
    subject = fmt::format("{}: {} (not set)", source_names(), key);
  } else {
    subject = fmt::format("{}: {} = {} (not set, so the default was used)", source_names(), key,
                          description.default_value);
  }
  throw detail::KeyError(
      fmt::format("{}: {}{}", subject, cause, has(key) ? "" : point_to_other_spelling(key)),
      std::move(description));
}

void Deck::require(std::string_view key, bool condition, std::string_view cause) const {
  if (!condition) reject(key, cause);
}

void Deck::tolerate(detail::Internal, std::string_view key) {
  tolerated_.insert(detail::key_identity(key));
}

std::vector<std::string> Deck::warnings() const {
  std::vector<std::string> messages = duplicate_warnings_;
  for (const Block& block : blocks_) {
    for (const std::string& identity : block.key_identities) {
      if (!known_positions_.contains(identity) && !tolerated_.contains(identity))
        messages.push_back(describe_unread(identity));
    }
  }
  return messages;
}

void Deck::throw_missing(const KeyDescription& wanted) const {
  std::string message =
      fmt::format("{}: the required key {} is missing", source_names(), wanted.key);
  if (!wanted.help.empty()) message += fmt::format(" ({})", wanted.help);
  if (!wanted.choices.empty()) {
    message += "; its choices are " + detail::deck_value_text(wanted.choices);
  }

  if (const std::string clause = point_to_other_spelling(wanted.key); !clause.empty())
    throw detail::KeyError(message + clause, wanted);

  const std::string wanted_identity = detail::key_identity(wanted.key);
  const Setting* nearest = nullptr;
  int least = std::numeric_limits<int>::max();
  for (const auto& [identity, setting] : settings_) {
    // A key that was read is no typo, and nx2 is none for nx1: it has yet to be read.
    if (known_positions_.contains(identity)) continue;
    if (detail::are_numbered_siblings(identity, wanted_identity)) continue;
    const auto distance = detail::typo_distance(identity, wanted_identity);
    if (distance && *distance < least) {
      least = *distance;
      nearest = &setting;
    }
  }
  if (nearest) message += fmt::format("; is {} ({}) meant to be it?", nearest->key, nearest->place);
  throw detail::KeyError(message, wanted);
}

std::string Deck::describe_unread(const std::string& identity) const {
  const Setting& setting = settings_.at(identity);
  std::string message = fmt::format("{}: unused key {} = {}: nothing read it", setting.place,
                                    detail::excerpt(setting.key), detail::excerpt(setting.value));

  for (const detail::Counterpart& ours : detail::counterparts_of(identity)) {
    for (const auto& [known, position] : known_positions_) {
      if (ours.is(known)) return message + "; it is " + ours.describe(known_keys_[position].key);
    }
    if (ours.key.empty() || known_positions_.contains(std::string(ours.gate)))
      return message + "; it is " + ours.describe(ours.key);
  }

  // Of two equally near keys, the one that the deck lacks is the likelier aim.
  const KeyDescription* nearest = nullptr;
  std::pair least{std::numeric_limits<int>::max(), true};
  for (const auto& [known, position] : known_positions_) {
    const auto distance = detail::typo_distance(identity, known);
    if (!distance) continue;
    if (const std::pair rank{*distance, settings_.contains(known)}; rank < least) {
      least = rank;
      nearest = &known_keys_[position];
    }
  }
  if (nearest) message += fmt::format("; did you mean {}?", nearest->key);
  return message;
}

std::string Deck::point_to_other_spelling(std::string_view key) const {
  const std::string wanted = detail::key_identity(key);
  for (const auto& [identity, setting] : settings_) {
    if (known_positions_.contains(identity)) continue;
    for (const detail::Counterpart& ours : detail::counterparts_of(identity)) {
      if (ours.is(wanted))
        return fmt::format("; {} ({}) is {}", setting.key, setting.place, ours.describe("it"));
      // Athena++ gives a static region the heading of one of our criteria.
      if (identity.ends_with("/level") &&
          wanted == identity.substr(0, identity.rfind('/')) + "/field")
        return fmt::format("; {} ({}) is {}", setting.key, setting.place, ours.describe(ours.key));
    }
  }
  return "";
}

std::string Deck::source_names() const {
  return sources_.empty() ? "deck" : detail::deck_value_text(sources_);
}

}  // namespace meshpack
