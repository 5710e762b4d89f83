#include <algorithm>

#include <meshpack/deck/text.hpp>

namespace meshpack::detail {
namespace {

enum class TextEncoding { utf8, utf16_little_endian, utf16_big_endian };

constexpr char32_t undecodable_character = 0xFFFD;
constexpr char32_t no_break_space = 0xA0;

char32_t byte_at(std::string_view bytes, std::size_t n) {
  return static_cast<unsigned char>(bytes[n]);
}

TextEncoding detect_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return TextEncoding::utf16_little_endian;
  if (bytes.starts_with("\xFE\xFF")) return TextEncoding::utf16_big_endian;

  // With no mark, UTF-16 shows in the zero that it pairs with each ASCII character.
  const std::size_t pairs = std::min<std::size_t>(bytes.size() / 2, 256);
  std::size_t little = 0;
  std::size_t big = 0;
  for (std::size_t n = 0; n < pairs; ++n) {
    const bool first = bytes[2 * n] != 0;
    const bool second = bytes[2 * n + 1] != 0;
    if (first && !second) ++little;
    if (second && !first) ++big;
  }
  if (2 * little > pairs) return TextEncoding::utf16_little_endian;
  if (2 * big > pairs) return TextEncoding::utf16_big_endian;
  return TextEncoding::utf8;
}

bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

char32_t take_utf8(std::string_view& bytes) {
  const char32_t lead = byte_at(bytes, 0);
  bytes.remove_prefix(1);
  if (lead < 0x80 || lead == no_break_space) return lead;  // alone, 0xA0 is Latin-1's
  if (lead < 0xC2 || lead > 0xF4) return undecodable_character;

  const std::size_t following = lead < 0xE0 ? 1 : (lead < 0xF0 ? 2 : 3);
  char32_t code = lead & (0x3FU >> following);
  for (std::size_t n = 0; n < following; ++n) {
    if (n == bytes.size() || (byte_at(bytes, n) & 0xC0) != 0x80) return undecodable_character;
    code = code << 6 | (byte_at(bytes, n) & 0x3F);
  }
  bytes.remove_prefix(following);
  const bool overlong = (following == 2 && code < 0x800) || (following == 3 && code < 0x10000);
  return overlong || is_surrogate(code) || code > 0x10FFFF ? undecodable_character : code;
}

char32_t take_utf16(std::string_view& bytes, TextEncoding encoding) {
  if (bytes.size() < 2) {
    bytes = {};
    return undecodable_character;
  }
  const std::size_t high = encoding == TextEncoding::utf16_big_endian ? 0 : 1;
  const auto next_unit = [&] { return byte_at(bytes, high) << 8 | byte_at(bytes, 1 - high); };
  const char32_t first = next_unit();
  bytes.remove_prefix(2);
  if (!is_surrogate(first)) return first;

  const char32_t second = bytes.size() < 2 ? 0 : next_unit();
  if (first >= 0xDC00 || second < 0xDC00 || second > 0xDFFF) return undecodable_character;
  bytes.remove_prefix(2);
  return 0x10000 + ((first & 0x3FF) << 10 | (second & 0x3FF));
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int following = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
  text += static_cast<char>((0xFF80U >> following & 0xFF) | code >> (6 * following));
  for (int n = following - 1; n >= 0; --n) {
    text += static_cast<char>(0x80 | (code >> (6 * n) & 0x3F));
  }
}

bool is_line_end(char32_t code) {
  return code == '\n' || code == '\r' || code == 0x85 || code == 0x2028 || code == 0x2029;
}

bool is_blank(char32_t code) {
  return code == '\t' || code == '\v' || code == '\f' || code == no_break_space ||
         (code >= 0x2000 && code <= 0x200A) || code == 0x202F || code == 0x3000;
}

bool has_no_width(char32_t code) { return code == 0xFEFF || code == 0x200B || code == 0x2060; }

}  // namespace

std::string decode_text(std::string_view bytes) {
  const TextEncoding encoding = detect_encoding(bytes);
  std::string text;
  text.reserve(bytes.size());
  char32_t previous = 0;
  while (!bytes.empty()) {
    const char32_t code =
        encoding == TextEncoding::utf8 ? take_utf8(bytes) : take_utf16(bytes, encoding);
    if (is_line_end(code)) {
      if (code != '\n' || previous != '\r') text += '\n';
    } else if (is_blank(code)) {
      text += ' ';
    } else if (!has_no_width(code)) {
      append_utf8(text, code);
    }
    previous = code;
  }
  return text;
}

bool looks_binary(std::string_view text) {
  return std::any_of(text.begin(), text.end(),
                     [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7F; });
}

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(' ') - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lowered;
}

std::string excerpt(std::string_view text) {
  std::size_t length = 80;
  if (text.size() <= length) return std::string(text);
  while (length > 0 && (byte_at(text, length) & 0xC0) == 0x80) --length;  // keep characters whole
  return std::string(text.substr(0, length)) + "...";
}

}  // namespace meshpack::detail
