#pragma once

#include <cstdint>
#include <span>

#include <meshpack/core/exact_sum.hpp>

// What reductions add their values to. A total is made of 64-bit integers, and no order or grouping
// of the values changes its result. There are two fast ways in: a host thread hands a batch to
// `add_batch`, and a GPU's thread keeps a `Partial` in registers, and flushes it at the end.

namespace meshpack::detail {

/// The most values in a batch.
inline constexpr int largest_batch = 1024;

/// An exact sum that also knows of infinities and NaN. All zeros is the sum of nothing.
struct SumTotal {
  ExactSum finite;
  std::int64_t infinities[2];  ///< how many were positive, and negative; a NaN counts as both

  template <Writers Who = Writers::many>
  MESHPACK_INLINE void add(double value) {
    if (biased_exponent(value) != infinite_exponent) return finite.add<Who>(value);
    if (!(value < 0)) Kokkos::atomic_inc(infinities);
    if (!(value > 0)) Kokkos::atomic_inc(infinities + 1);
  }

  /// For one thread at a time. It overwrites the values.
  void add_batch(std::span<double> values);

  template <class T>
  MESHPACK_INLINE T value() const {
    constexpr T infinity = Kokkos::Experimental::infinity_v<T>;
    if (infinities[0] > 0 && infinities[1] > 0) return Kokkos::Experimental::quiet_NaN_v<T>;
    return infinities[0] > 0 ? infinity : infinities[1] > 0 ? -infinity : finite.value<T>();
  }

  /// A sum that two doubles hold exactly, as they do while its terms span some twelve decades. When
  /// a term does not fit, they go to the total, and start again at the scale of that term.
  class Partial {
   public:
    MESHPACK_INLINE void add(double value, SumTotal& total) {
      // A compiler may fuse the product that made the value with the sums that use it. Here it can
      // fuse only with the zero, which it may not drop, since that turns -0 into +0.
      const double term = value + 0.0;
      double high = high_;
      double low = low_;
      // An infinity, a NaN or an overflow leaves an error that is not finite.
      if (add_with_error(low, add_with_error(high, term)) != 0) {
        flush(total);
        high = term;
        low = 0;
      }
      high_ = high;
      low_ = low;
    }

    MESHPACK_INLINE void add(const Partial& other, SumTotal& total) {
      add(other.high_, total);
      add(other.low_, total);
    }

    MESHPACK_INLINE void flush(SumTotal& total) const {
      MESHPACK_NO_UNROLL
      for (int n = 0; n < 2; ++n) total.add(n == 0 ? high_ : low_);
    }

   private:
    /// Returns exactly what the addition has rounded away (Knuth's two-sum).
    MESHPACK_INLINE static double add_with_error(double& sum, double term) {
      const double before = sum;
      sum += term;
      const double absorbed = sum - before;
      return (before - (sum - absorbed)) + (term - absorbed);
    }

    double high_ = 0;
    double low_ = 0;
  };
};

/// The greatest of some doubles, as an integer of the same order, in which -0 is below +0 and NaN
/// is above all else.
struct MaxTotal {
  /// The key of minus infinity.
  static constexpr std::int64_t lowest = -0x7FF0000000000001;

  std::int64_t key = lowest;

  /// For one thread at a time.
  void add_batch(std::span<const double> values);

  template <class T>
  MESHPACK_INLINE T value() const {
    return static_cast<T>(Kokkos::bit_cast<double>(mirrored(key)));
  }

  class Partial {
   public:
    MESHPACK_INLINE void add(double value, MaxTotal&) { key_ = max(key_, key_of(value)); }
    MESHPACK_INLINE void add(const Partial& other, MaxTotal&) { key_ = max(key_, other.key_); }
    MESHPACK_INLINE void flush(MaxTotal& total) const { Kokkos::atomic_max(&total.key, key_); }

   private:
    std::int64_t key_ = lowest;
  };

 private:
  /// Reverses the order of the negative numbers. It is its own inverse.
  MESHPACK_INLINE static std::int64_t mirrored(std::int64_t bits) {
    return bits ^ (bits >> 63 & INT64_MAX);
  }
  MESHPACK_INLINE static std::int64_t key_of(double value) {
    constexpr std::int64_t quiet_nan = 0x7FF8000000000000;
    return value != value ? quiet_nan : mirrored(Kokkos::bit_cast<std::int64_t>(value));
  }
};

}  // namespace meshpack::detail
