#include <meshpack/mesh/block_shape.hpp>

namespace meshpack::detail {

std::vector<Index3> directions_within(Reach reach, const BlockShape& shape) {
  const Index3 active = shape.refinement() - Index3{1, 1, 1};
  std::vector<Index3> directions;
  for (int n = 0; n < all_directions().size(); ++n) {
    const Index3 direction = all_directions()[n];
    const int crossings = dot(direction, direction);
    if (times(direction, active) != direction || crossings == 0) continue;
    if (crossings == 1 || reach == Reach::all) directions.push_back(direction);
  }
  return directions;
}

}  // namespace meshpack::detail
