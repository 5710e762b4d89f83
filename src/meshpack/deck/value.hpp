// Between the text of a deck's value and the C++ types that it can be read as.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <meshpack/core/vec.hpp>

namespace meshpack::detail {

template <class T>
inline constexpr bool is_deck_number = std::is_same_v<T, int> || std::is_same_v<T, std::int64_t> ||
                                       std::is_same_v<T, double> || std::is_same_v<T, float>;

template <class T>
inline constexpr bool is_deck_scalar =
    is_deck_number<T> || std::is_same_v<T, bool> || std::is_same_v<T, std::string>;

template <class T>
inline constexpr bool is_deck_value = is_deck_scalar<T>;
template <class T>
inline constexpr bool is_deck_value<std::vector<T>> = is_deck_scalar<T>;
template <int N, class T>
inline constexpr bool is_deck_value<Vec<N, T>> = is_deck_number<T>;

/// Reads all of `text`, whatever the locale, or throws an InputError that gives only the cause.
void read_deck_value(std::string_view text, bool& value);
void read_deck_value(std::string_view text, int& value);
void read_deck_value(std::string_view text, std::int64_t& value);
void read_deck_value(std::string_view text, double& value);
void read_deck_value(std::string_view text, float& value);
void read_deck_value(std::string_view text, std::string& value);

/// The items of a comma-separated list. Throws InputError if one is empty.
std::vector<std::string_view> split_deck_list(std::string_view text);

/// The same, but it also throws at `1,000`, and unless there are `count` items (0: any count).
std::vector<std::string_view> split_deck_numbers(std::string_view text, int count);

template <class T>
void read_deck_value(std::string_view text, std::vector<T>& values) {
  const auto items = is_deck_number<T> ? split_deck_numbers(text, 0) : split_deck_list(text);
  values.clear();
  for (const std::string_view item : items) {
    T value{};
    read_deck_value(item, value);
    values.push_back(value);
  }
}

template <int N, class T>
void read_deck_value(std::string_view text, Vec<N, T>& values) {
  const auto items = split_deck_numbers(text, N);
  for (int n = 0; n < N; ++n) read_deck_value(items[n], values[n]);
}

/// The shortest text that reads back as `value`.
std::string deck_value_text(bool value);
std::string deck_value_text(int value);
std::string deck_value_text(std::int64_t value);
std::string deck_value_text(double value);
std::string deck_value_text(float value);
std::string deck_value_text(const std::string& value);

template <class T>
std::string deck_value_text(const std::vector<T>& values) {
  std::string text;
  for (const T& value : values) text += (text.empty() ? "" : ", ") + deck_value_text(value);
  return text;
}

template <int N, class T>
std::string deck_value_text(const Vec<N, T>& values) {
  return deck_value_text(std::vector<T>(values.values, values.values + N));
}

}  // namespace meshpack::detail
