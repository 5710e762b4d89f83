#include <fmt/core.h>

#include <meshpack/mesh/block_geometry.hpp>

namespace meshpack::detail {

std::string place_text(const BlockGeometry& block, const Index3& index) {
  const Vec<3> x = block.center(index);
  return fmt::format("at position ({:.6g}, {:.6g}, {:.6g}), in block {} on level {}", x[0], x[1],
                     x[2], block.id, block.level);
}

}  // namespace meshpack::detail
