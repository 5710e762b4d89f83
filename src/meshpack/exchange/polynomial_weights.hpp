#pragma once

#include <vector>

#include <meshpack/exchange/polynomial_operators.hpp>
#include <meshpack/mesh/block_shape.hpp>

// The polynomial operators along one axis.

namespace meshpack::detail {

/// One new value, as a weighted sum of consecutive elements of the source block.
struct WeightedRun {
  static constexpr int longest = 7;

  int first = 0;
  int count = 1;
  Real weights[longest]{1};
};

/// How many cells a block needs along an axis.
int least_cells(const PolynomialRestriction& restriction);
int least_cells(const PolynomialProlongation& prolongation);

/// A run for each place that `Transfer::from` can name along an axis: the index of the first child
/// in a restriction, and half cells in a prolongation. `between` says that the elements lie between
/// cells. Runs are centred unless they would leave what can be read.
std::vector<WeightedRun> runs_along(const PolynomialRestriction& restriction,
                                    const BlockShape& shape, int axis, bool between);
std::vector<WeightedRun> runs_along(const PolynomialProlongation& prolongation,
                                    const BlockShape& shape, int axis, bool between);

}  // namespace meshpack::detail
