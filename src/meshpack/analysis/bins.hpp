#pragma once

#include <meshpack/analysis/cell_rows.hpp>

// The edges of the bins of profiles and histograms, with their defaults filled in.

namespace meshpack::detail {

/// Throws an InputError if what is given is impossible.
void check_bins(const Bins& bins);

/// All members of these have a value. The first throws an InputError if the defaults do not fit.
Bins bins_of_profile(const Profile& profile, const MeshSpec& spec);
/// An end that is not given is that of the values. Collective.
Bins bins_of_values(Bins bins, CellRows& rows, const CellValues& values);

inline constexpr int default_histogram_bins = 64;

Reduced::Dimension dimension_of(std::string name, const Bins& whole);

/// Edges in device memory. It compares with the very edges that the result gives.
struct BinEdges {
  const double* edges;
  int bins;

  /// -1 for a value outside them, or NaN.
  MESHPACK_INLINE int find(double value) const {
    if (!(value >= edges[0] && value <= edges[bins])) return -1;
    int first = 0;
    for (int left = bins; left > 1; left -= left / 2)
      first += edges[first + left / 2] <= value ? left / 2 : 0;
    return first;
  }
};

}  // namespace meshpack::detail
