// The grammar of decks and overrides. It gives values no meaning.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace meshpack::detail {

/// One `key = value`, with the key in lower case and continued lines joined.
struct DeckAssignment {
  std::string key;
  std::string value;
  int line = 0;
};

/// One `<block>` heading, in lower case, and the assignments under it.
struct DeckSection {
  std::string block;
  std::vector<DeckAssignment> assignments;
};

/// The sections of a deck in order, repeats included. `errors` gets a line for each syntax
/// error, and the sections hold what could be made out in spite of them.
std::vector<DeckSection> parse_deck_sections(std::string_view bytes, std::string_view source_name,
                                             std::string& errors);

/// "block/key=value" as a section of one assignment. Throws InputError if it is malformed, or if a
/// deck could not hold the value.
DeckSection parse_deck_override(std::string_view argument);

/// Whether `key = value` parses back to this very value.
bool deck_can_hold(std::string_view value);

}  // namespace meshpack::detail
