#pragma once

#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include <meshpack/io/deck.hpp>

namespace meshpack::test {

inline Deck deck_of(std::string_view bytes) { return Deck::parse(bytes, "run.in"); }

/// Matches a text that holds all of `parts`.
template <class... Parts>
auto mentions(const Parts&... parts) {
  return testing::AllOf(testing::HasSubstr(parts)...);
}

/// The message of the InputError that `work` throws, or "no error".
template <class Work>
std::string input_error_of(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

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
