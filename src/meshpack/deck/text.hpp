// From the bytes that an editor saved to plain text, and small operations on that text.
#pragma once

#include <string>
#include <string_view>

namespace meshpack::detail {

/// U+FFFD, which stands in decoded text for bytes that encode no character.
inline constexpr std::string_view undecodable_mark = "\xEF\xBF\xBD";

/// Turns UTF-8, or UTF-16 in either byte order, into UTF-8 with `\n` for every kind of line end, a
/// space for every kind of blank, and no byte-order marks or zero-width characters.
std::string decode_text(std::string_view bytes);

/// Whether decoded text holds control characters other than line ends.
bool looks_binary(std::string_view text);

/// Without leading and trailing spaces.
std::string_view trim(std::string_view text);

/// Lowers ASCII letters, whatever the locale.
std::string lower_case(std::string_view text);

/// Text cut to a length that fits in a message.
std::string excerpt(std::string_view text);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

}  // namespace meshpack::detail
