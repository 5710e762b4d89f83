#pragma once

#include <span>
#include <vector>

namespace meshpack::detail {

/// Which rank owns which blocks: one run of the curve each, possibly empty.
class Partition {
 public:
  /// Runs whose lengths differ by at most one.
  Partition(int blocks, int ranks);

  /// Runs of nearly equal total cost. Costs are positive.
  Partition(std::span<const double> costs, int ranks);

  /// The greatest total cost of a rank.
  double heaviest_load(std::span<const double> costs) const;

  int ranks() const { return static_cast<int>(first_.size()) - 1; }
  int first(int rank) const { return first_[rank]; }
  int count(int rank) const { return first_[rank + 1] - first_[rank]; }
  int owner(int id) const;

 private:
  std::vector<int> first_;  // and the total at the end
};

}  // namespace meshpack::detail
