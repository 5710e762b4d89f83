#include <algorithm>
#include <charconv>
#include <limits>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/deck/text.hpp>
#include <meshpack/deck/value.hpp>

namespace meshpack::detail {
namespace {

/// A number exactly as written: `digits` times ten to the `exponent`.
struct Decimal {
  bool negative = false;
  std::string digits;  // no leading or trailing zeros, so empty for zero
  std::int64_t exponent = 0;
};

/// Removes the first character of `text` if it is one of `characters`.
bool take_one_of(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

/// Removes a sign, if there is one, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  take_one_of(text, "+-");
  return negative;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

/// Explains why reading a number from `text` stopped where `rest` begins.
[[noreturn]] void throw_not_a_number(std::string_view text, std::string_view rest,
                                     std::string_view expected) {
  const std::string word = lower_case(rest);
  std::string cause;
  if (word == "nan" || word == "inf" || word == "infinity") {
    cause = ", which is not finite";
  } else if (rest.starts_with(',')) {
    cause = "; a comma separates the items of a list, so write 0.5 for 0,5 and 1000 for 1,000";
  } else if (std::any_of(rest.begin(), rest.end(), [](unsigned char c) { return c >= 0x80; })) {
    cause = ", which has a character that is not ASCII (a typographic minus sign?)";
  } else if (!rest.empty() && rest.size() < text.size()) {
    cause = fmt::format(", with trailing '{}'", excerpt(trim(rest)));
  }
  throw InputError(fmt::format("expected {}, not '{}'{}", expected, excerpt(text), cause));
}

Decimal read_decimal(std::string_view text, std::string_view expected) {
  std::string_view rest = text;
  Decimal number;
  number.negative = take_sign(rest);
  number.digits = take_digits(rest);
  if (take_one_of(rest, ".")) {
    const std::string_view fraction = take_digits(rest);
    number.digits += fraction;
    number.exponent = -static_cast<std::int64_t>(fraction.size());
  }
  if (number.digits.empty()) throw_not_a_number(text, rest, expected);

  if (std::string_view tail = rest; take_one_of(tail, "eEdD")) {
    const bool negative = take_sign(tail);
    const std::string_view digits = take_digits(tail);
    constexpr std::int64_t out_of_any_range = 1'000'000'000;
    std::int64_t power = 0;
    for (const char digit : digits) power = std::min(10 * power + (digit - '0'), out_of_any_range);
    number.exponent += negative ? -power : power;
    if (!digits.empty()) rest = tail;
  }
  if (!rest.empty()) throw_not_a_number(text, rest, expected);

  number.digits.erase(0, number.digits.find_first_not_of('0'));
  for (; number.digits.ends_with('0'); ++number.exponent) number.digits.pop_back();
  if (number.digits.empty()) number.exponent = 0;
  return number;
}

/// The sign and digits in the form that std::from_chars takes.
std::string signed_digits(const Decimal& number) {
  return (number.negative ? "-0" : "0") + number.digits;
}

template <class T>
bool convert_in_range(const std::string& text, T& value) {
  return std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc();
}

// No detour through a double, which would round 9007199254740993 and 1.00000000000000001.
template <class T>
void read_integer(std::string_view text, T& value) {
  using Limits = std::numeric_limits<T>;
  const Decimal number = read_decimal(text, "an integer");
  if (number.exponent < 0) {
    throw InputError(fmt::format("expected an integer, not '{}'", excerpt(text)));
  }
  if (number.exponent > Limits::digits10 ||
      !convert_in_range(signed_digits(number).append(number.exponent, '0'), value)) {
    throw InputError(fmt::format("'{}' is out of range: this integer lies between {} and {}",
                                 excerpt(text), Limits::min(), Limits::max()));
  }
}

template <class T>
void read_floating_point(std::string_view text, T& value) {
  using Limits = std::numeric_limits<T>;
  const Decimal number = read_decimal(text, "a number");
  if (!convert_in_range(fmt::format("{}e{}", signed_digits(number), number.exponent), value)) {
    throw InputError(
        fmt::format("'{}' is out of range: unless it is 0, its size lies between {:.2} and {:.2}",
                    excerpt(text), Limits::denorm_min(), Limits::max()));
  }
}

}  // namespace

void read_deck_value(std::string_view text, bool& value) {
  const std::string word = lower_case(text);
  value = word == "true" || word == "yes" || word == "on" || word == "1";
  if (value || word == "false" || word == "no" || word == "off" || word == "0") return;
  throw InputError(
      fmt::format("expected true/false, yes/no, on/off or 1/0, not '{}'", excerpt(text)));
}

void read_deck_value(std::string_view text, int& value) { read_integer(text, value); }
void read_deck_value(std::string_view text, std::int64_t& value) { read_integer(text, value); }
void read_deck_value(std::string_view text, double& value) { read_floating_point(text, value); }
void read_deck_value(std::string_view text, float& value) { read_floating_point(text, value); }
void read_deck_value(std::string_view text, std::string& value) { value = text; }

std::vector<std::string_view> split_deck_list(std::string_view text) {
  std::vector<std::string_view> items;
  while (true) {
    const std::size_t comma = text.find(',');
    items.push_back(trim(text.substr(0, comma)));
    if (items.back().empty()) {
      throw InputError(fmt::format("item {} of the list is empty", items.size()));
    }
    if (comma == std::string_view::npos) return items;
    text.remove_prefix(comma + 1);
  }
}

std::vector<std::string_view> split_deck_numbers(std::string_view text, int count) {
  // Nobody pads an item with zeros, so `1,000` and `0,05` were each meant as one number.
  for (std::size_t n = 1; n + 2 < text.size(); ++n) {
    if (is_digit(text[n - 1]) && text.substr(n, 2) == ",0" && is_digit(text[n + 2])) {
      throw InputError(
          "a comma separates the items of a list, so write 0.05 for 0,05 and 1000 for 1,000");
    }
  }
  std::vector<std::string_view> items = split_deck_list(text);
  if (count != 0 && items.size() != static_cast<std::size_t>(count)) {
    throw InputError(fmt::format("expected {} {}, not {}", count,
                                 count == 1 ? "number" : "comma-separated numbers", items.size()));
  }
  return items;
}

std::string deck_value_text(bool value) { return value ? "true" : "false"; }
std::string deck_value_text(int value) { return std::to_string(value); }
std::string deck_value_text(std::int64_t value) { return std::to_string(value); }
std::string deck_value_text(double value) { return fmt::format("{}", value); }
std::string deck_value_text(float value) { return fmt::format("{}", value); }
std::string deck_value_text(const std::string& value) { return value; }

}  // namespace meshpack::detail
