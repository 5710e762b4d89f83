#pragma once

#include <optional>
#include <vector>

#include <meshpack/picture/samples.hpp>

namespace meshpack::detail {

/// Looks up the sample at any point of a slice, which must outlive it.
class SampleFinder {
 public:
  struct Found {
    int patch;
    Real value;
  };

  explicit SampleFinder(const Samples& slice);

  /// The point is given as shares of the cells along `across` and `up`.
  std::optional<Found> at(const Vec<2, double>& shares);

 private:
  static constexpr int side = 128;
  static int square_of(double share) { return min(static_cast<int>(share * side), side - 1); }

  const Samples& slice_;
  std::vector<std::size_t> first_values_;  // of each patch
  std::vector<std::vector<int>> squares_;  // the patches that touch each square of a grid
  int last_ = -1;  // the patch of the last point, which most often has the next too
};

}  // namespace meshpack::detail
