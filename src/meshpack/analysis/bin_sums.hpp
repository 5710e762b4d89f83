#pragma once

#include <meshpack/analysis/binning.hpp>

namespace meshpack::detail {

/// For each series and bin, the sum over the bin's cells of value times weight times measure. No
/// order of the terms changes a bit. Collective, and waits for the device.
std::vector<std::vector<double>> sum_into_bins(CellRows& rows, const Binning& binning,
                                               const std::vector<CellValues>& series,
                                               const CellValues& weight);

/// Turns sums into means, or zero where the weight is.
void divide_by_weight(std::vector<double>& sums, const std::vector<double>& weight);

/// The most sums, over all series: an int counts the bins.
inline constexpr double most_sums = 1 << 29;
/// A bound on the memory of a rank, on the device or the host, for each sum and its result.
inline constexpr double bytes_of_a_sum = 80;

}  // namespace meshpack::detail
