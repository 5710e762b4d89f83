#pragma once

#include <string>
#include <string_view>

#include <meshpack/deck/deck.hpp>

#include "support/messages.hpp"

namespace meshpack::test {

inline Deck deck_of(std::string_view bytes) { return Deck::parse(bytes, "run.in"); }

inline std::string syntax_error_of(std::string_view bytes) {
  return input_error_of([&] { deck_of(bytes); });
}

inline std::string utf16_bytes(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 0xFF);
    bytes += static_cast<char>(big_endian ? unit & 0xFF : unit >> 8);
  }
  return bytes;
}

}  // namespace meshpack::test
