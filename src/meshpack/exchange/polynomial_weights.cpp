#include <algorithm>
#include <cmath>

#include <meshpack/exchange/level_transfer.hpp>
#include <meshpack/exchange/polynomial_weights.hpp>

namespace meshpack::detail {
namespace {

/// At x, the polynomial that is 1 at `point` and 0 at the other whole numbers below `points`. At
/// halves and quarters its one division is exact, so the weights have no rounding error.
double lagrange_basis(int point, int points, double x) {
  double numerator = 1;
  double denominator = 1;
  for (int other = 0; other < points; ++other) {
    if (other == point) continue;
    numerator *= x - other;
    denominator *= point - other;
  }
  return numerator / denominator;
}

/// The `count` elements from `lower` up to `upper` that are nearest to x, without weights.
WeightedRun run_around(double x, int count, int lower, int upper) {
  const auto centred = static_cast<int>(std::floor(x + 1 - 0.5 * count));
  return {std::clamp(centred, lower, upper - count), count};
}

WeightedRun interpolating_run(double x, int order, int lower, int upper) {
  const double fraction = x - std::floor(x);
  if (fraction == 0) return {static_cast<int>(x)};
  // Halfway between two elements, an odd count would favour one side.
  WeightedRun run = run_around(x, fraction == 0.5 ? order + order % 2 : order, lower, upper);
  for (int n = 0; n < run.count; ++n)
    run.weights[n] = static_cast<Real>(lagrange_basis(n, run.count, x - run.first));
  return run;
}

/// The mean over one half of a cell, from the polynomial through the integral up to each face.
WeightedRun conservative_run(int parent, bool upper_half, int count, int lower, int upper) {
  WeightedRun run = run_around(parent, count, lower, upper);
  const int own = parent - run.first;
  for (int n = 0; n < count; ++n) {
    double lower_half = n < own ? -1 : 0;
    for (int face = n + 1; face <= count; ++face)
      lower_half += lagrange_basis(face, count + 1, own + 0.5);
    run.weights[n] = static_cast<Real>(2 * (upper_half ? int{n == own} - lower_half : lower_half));
  }
  return run;
}

}  // namespace

int least_cells(const PolynomialRestriction& restriction) {
  return restriction.order + restriction.order % 2;
}

// Both children must come from one polynomial to conserve, so its cells are centred on the parent.
int least_cells(const PolynomialProlongation& prolongation) {
  return prolongation.conservative ? prolongation.order | 1 : prolongation.order;
}

std::vector<WeightedRun> runs_along(const PolynomialRestriction& restriction,
                                    const BlockShape& shape, int axis, bool between) {
  if (!shape.active(axis)) return {WeightedRun{}};
  const int lower = shape.interior().lower[axis];
  const int upper = shape.interior().upper[axis] + between;
  std::vector<WeightedRun> runs(upper);
  for (int child = lower; child < upper; child += 2)
    runs[child] = interpolating_run(child + (between ? 0 : 0.5), restriction.order, lower, upper);
  return runs;
}

std::vector<WeightedRun> runs_along(const PolynomialProlongation& prolongation,
                                    const BlockShape& shape, int axis, bool between) {
  if (!shape.active(axis)) return {WeightedRun{}};
  const int begin = shape.interior().lower[axis];
  const int end = shape.interior().upper[axis];
  const int near = cells_that_see_ghosts(shape, axis);
  std::vector<WeightedRun> runs(2 * end + between);
  for (int place = 2 * begin; place < std::ssize(runs); ++place) {
    const int parent = place / 2;
    const int lower = parent < begin + near ? 0 : begin;
    const int upper = (parent >= end - near ? shape.padded().upper[axis] : end) + between;
    runs[place] =
        prolongation.conservative && !between
            ? conservative_run(parent, place % 2 == 1, least_cells(prolongation), lower, upper)
            : interpolating_run(0.5 * place - (between ? 0 : 0.25), prolongation.order, lower,
                                upper);
  }
  return runs;
}

}  // namespace meshpack::detail
