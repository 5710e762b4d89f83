#include <climits>

#include <meshpack/field/loops.hpp>

namespace meshpack::detail {

PackWork::PackWork(const Pack& pack, const Box& region, int cells_per_team)
    : pieces_(region, cells_per_team),
      chosen_(pack.chosen(internal)),
      first_block_(pack.first_block()) {
  const Box padded = widened(pack.mesh().block_shape().padded(), pack.shape(), pack.centering());
  if (region.size() > 0 &&
      !(padded.contains(region.lower) && padded.contains(region.upper - Index3{1, 1, 1}))) {
    throw Error("the region of a loop reaches beyond a block's ghost cells");
  }
  if (__builtin_mul_overflow(pack.blocks(), pieces_.size(), &teams_)) {
    throw Error("a loop has too many cells for one launch; loop over partitions of the pack");
  }
}

}  // namespace meshpack::detail
