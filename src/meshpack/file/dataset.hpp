#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// A dataset as the ranks see it: rows of one shape, which move in batches and have a checksum.

namespace meshpack::detail {

enum class NumberType { uint8, int32, int64, uint64, float32, float64 };

template <class T>
constexpr NumberType number_type() {
  if constexpr (std::same_as<T, char>) return NumberType::uint8;
  if constexpr (std::same_as<T, std::int32_t>) return NumberType::int32;
  if constexpr (std::same_as<T, std::int64_t>) return NumberType::int64;
  if constexpr (std::same_as<T, std::uint64_t>) return NumberType::uint64;
  if constexpr (std::same_as<T, float>) return NumberType::float32;
  if constexpr (std::same_as<T, double>) return NumberType::float64;
}

std::int64_t bytes_of(NumberType type);

struct Dataset {
  std::string name;  ///< its path in the file
  NumberType type;
  std::vector<std::int64_t> row_shape{};  ///< empty if a row is one number

  std::int64_t row_values() const;
  std::int64_t row_bytes() const { return row_values() * bytes_of(type); }
  /// The most rows that move at once: 4 MiB of them, or one if it is larger.
  std::int64_t rows_per_batch() const;

  /// What `count` rows from `first` add to the checksum. That is a wrapping sum over the values, so
  /// it does not depend on who holds which rows; see docs/output.md.
  std::uint64_t checksum(std::int64_t first, std::int64_t count, const void* rows) const;

  friend bool operator==(const Dataset&, const Dataset&) = default;
};

/// The attribute of every dataset that holds its checksum.
inline constexpr const char* checksum_attribute = "Checksum";

}  // namespace meshpack::detail
