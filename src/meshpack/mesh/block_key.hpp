#pragma once

#include <cstdint>
#include <string>

#include <meshpack/core/vec.hpp>

namespace meshpack {

/// Where a block is: its level, and its place in the grid of all blocks of that level.
struct BlockKey {
  int level = 0;
  Vec<3, std::int64_t> position{};

  BlockKey parent() const {
    return {level - 1, {position[0] >> 1, position[1] >> 1, position[2] >> 1}};
  }

  /// `half` is 0 or 1 on each axis.
  BlockKey child(const Index3& half) const {
    return {level + 1,
            {2 * position[0] + half[0], 2 * position[1] + half[1], 2 * position[2] + half[2]}};
  }

  friend bool operator==(const BlockKey&, const BlockKey&) = default;
};

namespace detail {

/// The place on the same level in a direction, which may lie outside the domain.
inline BlockKey shifted(BlockKey key, const Index3& direction) {
  for (int axis = 0; axis < 3; ++axis) key.position[axis] += direction[axis];
  return key;
}

/// "level L, position (I, J, K)", for a message.
std::string key_text(const BlockKey& key);

/// Z-order, with x3 the most significant axis. It compares positions bit by bit instead of
/// interleaving them into one number, so it holds for any count of root blocks and of levels.
inline bool precedes_on_curve(const BlockKey& a, const BlockKey& b) {
  const int level = max(a.level, b.level);
  std::uint64_t deciding_bits = 0;
  bool precedes = a.level < b.level;
  for (int axis = 2; axis >= 0; --axis) {
    const std::uint64_t first = a.position[axis] << (level - a.level);
    const std::uint64_t second = b.position[axis] << (level - b.level);
    const std::uint64_t bits = first ^ second;
    if (deciding_bits < bits && deciding_bits < (deciding_bits ^ bits)) {  // a higher leading bit
      deciding_bits = bits;
      precedes = first < second;
    }
  }
  return precedes;
}

}  // namespace detail
}  // namespace meshpack
