#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <meshpack/core/totals.hpp>

namespace meshpack::detail {
namespace {

/// Counts how many units of one power of two some values hold, in integers, so that loops
/// vectorise. Adding a value to 1.5 times a greater power rounds it to that power's last place, and
/// leaves the count in the low bits (after ExtractScalar of Rump, Ogita and Oishi, 2008).
class UnitCounter {
 public:
  /// For values of at most half the power of two that has this biased exponent.
  explicit UnitCounter(int exponent)
      : exponent_(exponent),
        offset_(std::bit_cast<double>((2 * static_cast<std::uint64_t>(exponent) + 1) << 51)) {}

  /// Returns exactly what is left of the value: at most half a unit.
  double take(double value) {
    const double shifted = value + offset_;
    bits_ += std::bit_cast<std::uint64_t>(shifted);
    return value - (shifted - offset_);
  }

  /// After `take` has had so many values. Each has given at most 2^51 units.
  void add_to(ExactSum& sum, std::size_t values) const {
    static_assert(largest_batch < 1 << 12);
    const std::uint64_t count = bits_ - values * std::bit_cast<std::uint64_t>(offset_);
    sum.add_units<Writers::one>(static_cast<std::int64_t>(count), exponent_);
  }

 private:
  int exponent_;
  double offset_;
  std::uint64_t bits_ = 0;
};

int greatest_exponent(std::span<const double> values) {
  // Every x86 has a vector maximum of 16 bits. Taking that of each quarter of a double on its own
  // needs no shuffles.
  using Quarters = std::array<std::int16_t, 8>;
  Quarters greatest{};
  std::size_t n = 0;
  for (; n + 2 <= values.size(); n += 2) {
    Quarters quarters;
    std::memcpy(&quarters, &values[n], sizeof(quarters));
    for (int lane = 0; lane < 8; ++lane)
      greatest[lane] = max<std::int16_t>(greatest[lane], quarters[lane] & 0x7FF0);
  }
  const auto pair = std::bit_cast<std::array<double, 2>>(greatest);
  return std::max(
      {biased_exponent(pair[0]), biased_exponent(pair[1]), biased_exponent(values.back())});
}

}  // namespace

void SumTotal::add_batch(std::span<double> values) {
  if (values.empty()) return;
  // A pass takes the 103 bits that begin with the largest value's first, which is mostly all.
  constexpr int most_passes = 4;
  for (int pass = 0; pass < most_passes; ++pass) {
    const int exponent = greatest_exponent(values) + 2;
    if (exponent + 1 >= infinite_exponent) break;
    UnitCounter coarse(exponent);
    UnitCounter fine(max(exponent - 52, 1));
    std::uint64_t left = 0;
    for (double& value : values) {
      value = fine.take(coarse.take(value));
      left |= std::bit_cast<std::uint64_t>(value);
    }
    coarse.add_to(finite, values.size());
    fine.add_to(finite, values.size());
    if (left << 1 == 0) return;
  }
  for (const double value : values) add<Writers::one>(value);
}

void MaxTotal::add_batch(std::span<const double> values) {
  std::int64_t greatest = key;
  for (const double value : values) greatest = max(greatest, key_of(value));
  key = greatest;
}

}  // namespace meshpack::detail
