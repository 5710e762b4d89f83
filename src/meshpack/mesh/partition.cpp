#include <algorithm>
#include <cstdint>

#include <meshpack/mesh/partition.hpp>

namespace meshpack::detail {

Partition::Partition(int blocks, int ranks) : first_(ranks + std::size_t{1}) {
  for (std::int64_t rank = 0; rank <= ranks; ++rank) {
    first_[rank] = static_cast<int>(rank * blocks / ranks);
  }
}

int Partition::owner(int id) const {
  return static_cast<int>(std::upper_bound(first_.begin(), first_.end(), id) - first_.begin()) - 1;
}

}  // namespace meshpack::detail
