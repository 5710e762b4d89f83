#include <algorithm>
#include <bit>

#include <meshpack/mesh/block_tree.hpp>

namespace meshpack::detail {
namespace {

std::uint64_t hash_of(const BlockKey& key) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  std::uint64_t hash = key.level;
  for (int axis = 0; axis < 3; ++axis) {
    hash = (std::rotl(hash, 29) ^ key.position[axis]) * golden_ratio;
  }
  return hash >> 32;
}

}  // namespace

BlockTree::BlockTree(const MeshSpec& spec)
    : roots_(spec.root_blocks()), halves_{{}, spec.block_shape().refinement()} {
  for (int axis = 0; axis < 3; ++axis) periodic_[axis] = spec.active(axis) && spec.periodic(axis);
  const Box roots{{}, roots_};
  keys_.reserve(roots.size());
  for (int n = 0; n < roots.size(); ++n) {
    const Index3 position = roots[n];
    keys_.push_back({0, {position[0], position[1], position[2]}});
  }
  std::sort(keys_.begin(), keys_.end(), precedes_on_curve);
  index_keys();
}

BlockTree::BlockTree(const BlockTree& earlier, std::vector<BlockKey> keys)
    : roots_(earlier.roots_),
      halves_(earlier.halves_),
      periodic_(earlier.periodic_),
      keys_(std::move(keys)) {
  const auto [coarsest, finest] = std::ranges::minmax(keys_, {}, &BlockKey::level);
  coarsest_level_ = coarsest.level;
  finest_level_ = finest.level;
  index_keys();
}

void BlockTree::index_keys() {
  ids_by_hash_.assign(std::bit_ceil(2 * keys_.size()), -1);
  const std::size_t mask = ids_by_hash_.size() - 1;
  for (int id = 0; id < size(); ++id) {
    std::size_t slot = hash_of(keys_[id]) & mask;
    while (ids_by_hash_[slot] >= 0) slot = (slot + 1) & mask;
    ids_by_hash_[slot] = id;
  }
}

std::optional<int> BlockTree::find(const BlockKey& key) const {
  const std::size_t mask = ids_by_hash_.size() - 1;
  for (std::size_t slot = hash_of(key) & mask; ids_by_hash_[slot] >= 0; slot = (slot + 1) & mask) {
    if (keys_[ids_by_hash_[slot]] == key) return ids_by_hash_[slot];
  }
  return std::nullopt;
}

std::optional<BlockKey> BlockTree::wrapped(BlockKey key) const {
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t count =
        halves_.upper[axis] > 1 ? std::int64_t{roots_[axis]} << key.level : 1;
    std::int64_t& position = key.position[axis];
    if (position >= 0 && position < count) continue;
    if (!periodic_[axis]) return std::nullopt;
    position += position < 0 ? count : -count;
  }
  return key;
}

void BlockTree::remember_faces(int first, int count) {
  first_remembered_ = first;
  faces_.resize(count);
  for (int block = 0; block < count; ++block) {
    for (int face = 0; face < 6; ++face) {
      faces_[block][face] =
          search(first + block, (face % 2 == 0 ? -1 : 1) * static_cast<Axis>(face / 2));
    }
  }
}

int BlockTree::neighbor(int id, const Index3& direction) const {
  const int block = id - first_remembered_;
  if (block < 0 || block >= std::ssize(faces_) || dot(direction, direction) != 1)
    return search(id, direction);
  const int signed_axis = dot(direction, {1, 2, 3});
  return faces_[block][2 * (std::abs(signed_axis) - 1) + (signed_axis > 0)];
}

int BlockTree::search(int id, const Index3& direction) const {
  const std::optional<BlockKey> place = beside(id, direction);
  if (!place) return outside;
  if (const std::optional<int> same = find(*place)) return *same;
  return place->level > 0 && find(place->parent()) ? coarser : finer;
}

}  // namespace meshpack::detail
