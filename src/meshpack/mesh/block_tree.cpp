#include <algorithm>
#include <bit>
#include <mutex>
#include <numeric>

#include <fmt/core.h>

#include <meshpack/mesh/block_tree.hpp>

namespace meshpack::detail {

/// The grid of root blocks, in which a *place* counts with x1 fastest.
struct BlockTree::Roots {
  Box grid;
  Vec<3, bool> periodic;
  std::vector<int> place_of_index;
  std::vector<int> index_of_place;
};

struct BlockTree::AllKeys {
  std::once_flag written;
  std::vector<BlockKey> keys;
};

/// Goes down the tree to a run of blocks.
class BlockTree::Walk {
 public:
  const BlockTree& tree;
  const std::function<void(const BlockKey&)>& visit;
  int to_skip;
  int to_visit;

  void enter(const BlockKey& key, int index) {
    if (to_skip > 0) {
      const int blocks = tree.blocks_in(key.level, index, index + 1);
      if (blocks <= to_skip) {
        to_skip -= blocks;
        return;
      }
    }
    const Level& level = tree.levels_[key.level];
    if (!level.split[index]) {
      --to_visit;
      return visit(key);
    }
    int child = tree.siblings_ * level.splits_before(index);
    for_each_in(tree.halves_, [&](const Index3& offset) {
      if (to_visit > 0) enter(key.child(offset), child++);
    });
  }
};

BlockTree::Level::Level(BitString bits) : split(std::move(bits)) {
  splits_before_word.reserve(split.words().size());
  int count = 0;
  for (const BitString::Word word : split.words()) {
    splits_before_word.push_back(count);
    if (word != 0) count += std::popcount(word);
  }
}

int BlockTree::Level::splits_before(int index) const {
  const std::size_t word = index / BitString::word_bits;
  const BitString::Word before =
      split.words()[word] & ((BitString::Word{1} << (index % BitString::word_bits)) - 1);
  return splits_before_word[word] + (before == 0 ? 0 : std::popcount(before));
}

BlockTree::BlockTree(const MeshSpec& spec)
    : halves_{{}, spec.block_shape().refinement()}, siblings_(halves_.size()) {
  Roots roots{.grid = {{}, spec.root_blocks()}};
  for (int axis = 0; axis < 3; ++axis)
    roots.periodic[axis] = spec.active(axis) && spec.periodic(axis);
  const int count = roots.grid.size();
  std::vector<BlockKey> keys;
  keys.reserve(count);
  for (int place = 0; place < count; ++place) {
    const Index3 position = roots.grid[place];
    keys.push_back({0, {position[0], position[1], position[2]}});
  }
  roots.place_of_index.resize(count);
  std::iota(roots.place_of_index.begin(), roots.place_of_index.end(), 0);
  std::ranges::sort(roots.place_of_index,
                    [&](int a, int b) { return precedes_on_curve(keys[a], keys[b]); });
  roots.index_of_place.resize(count);
  for (int index = 0; index < count; ++index)
    roots.index_of_place[roots.place_of_index[index]] = index;
  roots_ = std::make_shared<Roots>(std::move(roots));
  set_levels({BitString(count)});
}

BlockTree::BlockTree(const BlockTree& earlier, std::vector<BitString> levels)
    : roots_(earlier.roots_), halves_(earlier.halves_), siblings_(earlier.siblings_) {
  set_levels(std::move(levels));
}

BlockTree::BlockTree(const BlockTree& earlier, std::span<const BlockKey> keys)
    : roots_(earlier.roots_), halves_(earlier.halves_), siblings_(earlier.siblings_) {
  std::vector<BitString> levels;
  std::size_t id = 0;
  const auto refuse = [&](const std::string& problem) {
    throw Error(fmt::format("the tree of blocks is broken: the block with id {} ({}) {}", id,
                            key_text(keys[id]), problem));
  };
  const std::function<void(const BlockKey&)> tile = [&](const BlockKey& place) {
    if (id == keys.size()) {
      --id;
      refuse("is the last, and leaves " + key_text(place) + " uncovered");
    }
    BlockKey ancestor = keys[id];
    while (ancestor.level > place.level) ancestor = ancestor.parent();
    if (ancestor != place)
      refuse("overlaps another, or follows a gap: next on the curve is " + key_text(place));
    levels.resize(std::max<std::size_t>(levels.size(), place.level + 1));
    const bool split = keys[id].level > place.level;
    levels[place.level].push_back(split);
    if (split) {
      for_each_in(halves_, [&](const Index3& offset) { tile(place.child(offset)); });
    } else {
      ++id;
    }
  };
  for (int root = 0; root < roots_->grid.size(); ++root) tile(root_key(root));
  if (id < keys.size()) refuse("overlaps another, or lies outside the domain");
  set_levels(std::move(levels));
}

void BlockTree::set_levels(std::vector<BitString> levels) {
  for (BitString& bits : levels) {
    if (bits.size() > 0) levels_.emplace_back(std::move(bits));
  }
  size_ = blocks_in(0, 0, roots_->grid.size());
  all_keys_ = std::make_shared<AllKeys>();
}

BlockTree BlockTree::toggled(std::span<const Node> nodes) const {
  std::vector<BitString> levels(levels_.size() + 1);
  for (std::size_t level = 0; level < levels_.size(); ++level) levels[level] = levels_[level].split;
  std::vector<std::vector<Splice>> families(levels.size());
  for (const Node& node : nodes) {
    levels[node.level].flip(node.index);
    families[node.level + 1].push_back({siblings_ * levels_[node.level].splits_before(node.index),
                                        node.split * siblings_, (1 - node.split) * siblings_});
  }
  for (std::size_t level = 1; level < levels.size(); ++level)
    levels[level] = levels[level].spliced(families[level]);
  return {*this, std::move(levels)};
}

std::size_t BlockTree::bytes() const {
  std::size_t total = 2 * sizeof(int) * roots_->grid.size();
  for (const Level& level : levels_)
    total += level.split.words().size() * (sizeof(BitString::Word) + sizeof(int));
  return total;
}

int BlockTree::sibling_number(const BlockKey& key, int levels_up) const {
  int number = 0;
  for (int axis = 2; axis >= 0; --axis)
    number = number * halves_.upper[axis] + static_cast<int>(key.position[axis] >> levels_up & 1);
  return number;
}

BlockKey BlockTree::root_key(int index) const {
  const Index3 position = roots_->grid[roots_->place_of_index[index]];
  return {0, {position[0], position[1], position[2]}};
}

int BlockTree::blocks_in(int level, int first, int last) const {
  int blocks = 0;
  for (; first < last; ++level) {
    blocks += last - first;
    first = levels_[level].splits_before(first);
    last = levels_[level].splits_before(last);
    blocks -= last - first;
    first *= siblings_;
    last *= siblings_;
  }
  return blocks;
}

void BlockTree::walk(int first, int count,
                     const std::function<void(const BlockKey&)>& visit) const {
  int root = 0;  // the last one that has at most `first` blocks before it
  for (int beyond = min(first + 1, roots_->grid.size()); beyond - root > 1;) {
    const int middle = std::midpoint(root, beyond);
    (blocks_in(0, 0, middle) <= first ? root : beyond) = middle;
  }
  for (Walk path{*this, visit, first - blocks_in(0, 0, root), count}; path.to_visit > 0; ++root)
    path.enter(root_key(root), root);
}

BlockKey BlockTree::key(int id) const {
  BlockKey found;
  walk(id, 1, [&](const BlockKey& its) { found = its; });
  return found;
}

std::span<const BlockKey> BlockTree::keys() const {
  std::call_once(all_keys_->written, [&] {
    all_keys_->keys.reserve(size_);
    walk(0, size_, [&](const BlockKey& its) { all_keys_->keys.push_back(its); });
  });
  return all_keys_->keys;
}

BlockTree::Node BlockTree::find(const BlockKey& place) const {
  std::int64_t root = 0;
  for (int axis = 2; axis >= 0; --axis)
    root = root * roots_->grid.upper[axis] + (place.position[axis] >> place.level);
  Node node{.index = roots_->index_of_place[root]};
  for (;; ++node.level) {
    const Level& level = levels_[node.level];
    node.split = level.split[node.index];
    if (node.split == 0 || node.level == place.level) break;
    const int splits = level.splits_before(node.index);
    node.id += node.index - splits;
    node.index = siblings_ * splits + sibling_number(place, place.level - node.level - 1);
  }
  // The blocks before it on coarser levels have been counted on the way.
  for (int level = node.level, before = node.index; before > 0; ++level) {
    const int splits = levels_[level].splits_before(before);
    node.id += before - splits;
    before = siblings_ * splits;
  }
  return node;
}

std::optional<BlockTree::Node> BlockTree::beside(const BlockKey& key,
                                                 const Index3& direction) const {
  BlockKey place = shifted(key, direction);
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t count =
        halves_.upper[axis] > 1 ? std::int64_t{roots_->grid.upper[axis]} << place.level : 1;
    std::int64_t& position = place.position[axis];
    if (position >= 0 && position < count) continue;
    if (!roots_->periodic[axis]) return std::nullopt;
    position += position < 0 ? count : -count;
  }
  return find(place);
}

}  // namespace meshpack::detail
