#pragma once

#include <meshpack/analysis/cell_rows.hpp>

namespace meshpack::detail {

/// For each cell of a batch: its bin, or -1 for none; and the length, area or volume that it has.
struct CellPlaces {
  int* bins;
  double* measures;
};

/// Deals the cells out to pixels or bins.
struct Binning {
  int bins;
  int run_axis;                       ///< along which neighbours most often share a bin
  std::function<bool(int)> wanted{};  ///< false for a block that has no cell in any bin
  /// Queues the places of the cells of `count` blocks from `first`, which are the present batch.
  std::function<void(int first, int count, const CellPlaces&)> place{};
};

/// For each series and bin, the sum over the bin's cells of value times weight times measure. No
/// order of the terms changes a bit. Collective, and waits for the device.
std::vector<std::vector<double>> sum_into_bins(CellRows& rows, const Binning& binning,
                                               const std::vector<CellValues>& series,
                                               const CellValues& weight);

/// Turns sums into means, or zero where the weight is.
void divide_by_weight(std::vector<double>& sums, const std::vector<double>& weight);

/// The most sums, over all series: MPI counts their words with an int.
inline constexpr double most_sums = 1 << 29;
/// A bound on the memory of a rank, on the device or the host, for each sum and its result.
inline constexpr double bytes_of_a_sum = 80;

}  // namespace meshpack::detail
