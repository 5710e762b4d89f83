#include <algorithm>
#include <cstdint>
#include <numeric>

#include <meshpack/mesh/partition.hpp>

namespace meshpack::detail {

Partition::Partition(int blocks, int ranks) : first_(ranks + std::size_t{1}) {
  for (std::int64_t rank = 0; rank <= ranks; ++rank) {
    first_[rank] = static_cast<int>(rank * blocks / ranks);
  }
}

Partition::Partition(std::span<const double> costs, int ranks) : first_(ranks + std::size_t{1}) {
  // A block goes to the rank whose equal share of the total holds the block's middle.
  const double share = std::accumulate(costs.begin(), costs.end(), 0.0) / ranks;
  double before = 0;
  for (const double cost : costs) {
    ++first_[1 + std::min(static_cast<int>((before + cost / 2) / share), ranks - 1)];
    before += cost;
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
}

double Partition::heaviest_load(std::span<const double> costs) const {
  double heaviest = 0;
  for (int rank = 0; rank < ranks(); ++rank) {
    const auto run = costs.subspan(first(rank), count(rank));
    heaviest = std::max(heaviest, std::accumulate(run.begin(), run.end(), 0.0));
  }
  return heaviest;
}

int Partition::owner(int id) const {
  return static_cast<int>(std::upper_bound(first_.begin(), first_.end(), id) - first_.begin()) - 1;
}

}  // namespace meshpack::detail
