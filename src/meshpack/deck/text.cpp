#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <iconv.h>

#include <meshpack/core/error.hpp>
#include <meshpack/deck/text.hpp>

namespace meshpack::detail {
namespace {

/// Line ends, blanks and characters of no width, with what a deck takes each for.
constexpr std::pair<std::string_view, std::string_view> respellings[] = {
    {"\r\n", "\n"},  {"\r", "\n"},    {"\xC2\x85", "\n"}, {"\u2028", "\n"}, {"\u2029", "\n"},
    {"\t", " "},     {"\v", " "},     {"\f", " "},        {"\u00A0", " "},  {"\u2000", " "},
    {"\u2001", " "}, {"\u2002", " "}, {"\u2003", " "},    {"\u2004", " "},  {"\u2005", " "},
    {"\u2006", " "}, {"\u2007", " "}, {"\u2008", " "},    {"\u2009", " "},  {"\u200A", " "},
    {"\u202F", " "}, {"\u3000", " "}, {"\uFEFF", ""},     {"\u200B", ""},   {"\u2060", ""}};

const char* encoding_of(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";

  // With no mark, UTF-16 shows in the zero that it pairs with each ASCII character.
  const std::size_t pairs = std::min<std::size_t>(bytes.size() / 2, 256);
  std::size_t little = 0;
  std::size_t big = 0;
  for (std::size_t n = 0; n < 2 * pairs; n += 2) {
    little += bytes[n] != 0 && bytes[n + 1] == 0;
    big += bytes[n] == 0 && bytes[n + 1] != 0;
  }
  return 2 * little > pairs ? "UTF-16LE" : 2 * big > pairs ? "UTF-16BE" : "UTF-8";
}

/// Bytes that encode nothing are only marked, since a comment may hold any.
std::string to_utf8(std::string_view bytes, const char* encoding) {
  const iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw InputError(std::string("cannot read a deck: this system's iconv has no ") + encoding);
  const auto close = [](iconv_t open) { iconv_close(open); };
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, decltype(close)> owner(converter, close);
  const std::size_t unit = std::string_view(encoding) == "UTF-8" ? 1 : 2;

  std::string text;
  std::array<char, 4096> chunk;
  while (!bytes.empty()) {
    char* in = const_cast<char*>(bytes.data());
    char* out = chunk.data();
    std::size_t left = bytes.size();
    std::size_t room = chunk.size();
    const bool is_stuck = iconv(converter, &in, &left, &out, &room) != 0 && errno != E2BIG;
    text.append(chunk.data(), out);
    bytes = {in, left};
    if (!is_stuck) continue;
    const bool is_latin1_blank = unit == 1 && bytes.starts_with('\xA0');
    text += is_latin1_blank ? " " : undecodable_mark;
    bytes.remove_prefix(std::min(unit, left));
  }
  return text;
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  const std::string decoded = to_utf8(bytes, encoding_of(bytes));
  std::string text;
  for (std::string_view rest = decoded; !rest.empty();) {
    const auto* const found = std::ranges::find_if(respellings, [&](const auto& each) {
      return rest.front() == each.first.front() && rest.starts_with(each.first);
    });
    if (found != std::end(respellings)) {
      text += found->second;
      rest.remove_prefix(found->first.size());
    } else {
      const bool is_beyond_unicode = rest >= "\xF4\x90";  // which glibc lets through
      text += is_beyond_unicode ? undecodable_mark : rest.substr(0, 1);
      rest.remove_prefix(1);
    }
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
  while (length > 0 && (text[length] & 0xC0) == 0x80) --length;  // keep characters whole
  return std::string(text.substr(0, length)) + "...";
}

}  // namespace meshpack::detail
