#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <meshpack/mesh/tree_change.hpp>

namespace meshpack::detail {

/// What lies beside a block in one direction.
enum class Contact { same_level, coarser, finer, outside };

/// A set of directions has one bit for each, in the order of `all_directions()`.
MESHPACK_INLINE constexpr std::uint32_t direction_bit(const Index3& direction) {
  return 1U << (13 + dot(direction, {1, 3, 9}));
}

/// The neighbours of a rank's blocks, and of its *halo*: the blocks of other ranks that touch them.
/// They are searched for once. After a remesh they are renumbered, and searched for only where a
/// block has changed or is new to the rank.
class Topology {
 public:
  class Neighbors;

  /// For the blocks from id `first` on. The tree must outlive it.
  Topology(const BlockTree& tree, int first, int count);
  /// The same, where `change` has made `tree` from the tree of `earlier`.
  Topology(const BlockTree& tree, int first, int count, const Topology& earlier,
           const TreeChange& change);

  const BlockTree& tree() const { return *tree_; }
  bool owns(int id) const { return id >= first_ && id - first_ < count_; }
  /// In rising order.
  std::span<const int> halo() const { return halo_; }
  std::span<const BlockKey> own_keys() const { return std::span(keys_).first(count_); }

  /// Any block will do, but one that is neither the rank's nor in its halo costs searches.
  Neighbors around(int id) const;
  BlockKey key(int id) const;

  /// For each of the rank's blocks before the patch, its number now; -1 if it has changed or left.
  std::span<const int> successors() const { return successors_; }
  /// A block is *undisturbed* if it and all its neighbours were the rank's before the patch, and
  /// still are. For each block, this has its earlier number if so, and else -1.
  std::span<const int> undisturbed() const { return undisturbed_; }

  /// Calls `visit(neighbors)` for the rank's blocks and its halo, in curve order.
  template <class Visit>
  void for_each_near(const Visit& visit) const;

 private:
  class Patch;

  // An entry holds a Contact below an id, or below a place in `finer_ids_`.
  static int entry(Contact contact, int value) { return 4 * value + static_cast<int>(contact); }
  static Contact contact_in(int entry) { return static_cast<Contact>(entry & 3); }
  static int value_in(int entry) { return entry >> 2; }

  /// The rank's blocks come first, and then the halo; -1 for any other.
  int row_of(int id) const { return owns(id) ? id - first_ : row_in_halo(id); }
  int row_in_halo(int id) const;
  Neighbors row(int row, int id) const;
  int search(const BlockKey& key, const Index3& direction);
  void build(const Patch* patch);
  void trace_lineage(const Patch& patch);
  void find_own_keys(const Patch* patch);
  void renumber_row(int row, const Topology& earlier);
  void fill_row(int row, int id, const Patch* patch, int earlier_row);

  const BlockTree* tree_;
  int first_;
  int count_;
  std::vector<Index3> directions_;  // those along active axes, and the block's own in the middle
  Index3 strides_{};
  std::vector<int> halo_;
  std::vector<BlockKey> keys_;
  std::vector<std::uint32_t> irregular_;
  std::vector<int> entries_;  // for each row and direction
  std::vector<int> finer_ids_;
  std::vector<int> successors_;
  std::vector<int> undisturbed_;
};

/// One block, and what lies around it. A direction is taken as zero along inactive axes.
class Topology::Neighbors {
 public:
  int id;
  BlockKey key;
  /// The directions in which there is anything but a block of the same level on this rank.
  std::uint32_t irregular;

  Contact contact(const Index3& direction) const {
    return middle_ ? contact_in(entry(direction)) : search_contact(direction);
  }
  Contact face(int axis, bool upper) const {
    return contact((upper ? 1 : -1) * static_cast<Axis>(axis));
  }
  /// As in BlockGeometry.
  int finer_faces() const {
    int faces = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int step = topology_->strides_[axis];
      if (step == 0) continue;
      const Contact lower = middle_ ? contact_in(middle_[-step]) : face(axis, false);
      const Contact upper = middle_ ? contact_in(middle_[step]) : face(axis, true);
      faces |= (int{lower == Contact::finer} | int{upper == Contact::finer} << 1) << 2 * axis;
    }
    return faces;
  }
  /// The one neighbour where the contact is `same_level` or `coarser`. Not for a distant block.
  int neighbor(const Index3& direction) const { return value_in(entry(direction)); }

  /// As `BlockTree::for_each_neighbor`.
  template <class Visit>
  void for_each(const Index3& direction, const Visit& visit) const {
    const BlockTree& tree = topology_->tree();
    if (!middle_) return tree.for_each_neighbor(key, direction, visit);
    const Contact found = contact(direction);
    if (found == Contact::outside) return;
    const BlockKey place = shifted(key, direction);
    if (found != Contact::finer)
      return visit(neighbor(direction), found == Contact::coarser ? place.parent() : place);
    const int* finer = &topology_->finer_ids_[neighbor(direction)];
    for_each_in(tree.touching_halves(direction),
                [&](const Index3& offset) { visit(*finer++, place.child(offset)); });
  }

 private:
  friend class Topology;

  Neighbors(const Topology& topology, int its_id, const BlockKey& its_key,
            std::uint32_t its_irregular, const int* middle)
      : id(its_id), key(its_key), irregular(its_irregular), topology_(&topology), middle_(middle) {}
  int entry(const Index3& direction) const { return middle_[dot(direction, topology_->strides_)]; }
  Contact search_contact(const Index3& direction) const;

  const Topology* topology_;
  const int* middle_;  // of its entries; null for a distant block
};

inline Topology::Neighbors Topology::row(int row, int id) const {
  const std::size_t width = directions_.size();
  return {*this, id, keys_[row], irregular_[row], &entries_[row * width + width / 2]};
}

inline Topology::Neighbors Topology::around(int id) const {
  const int found = row_of(id);
  return found >= 0 ? row(found, id) : Neighbors(*this, id, tree_->key(id), ~0U, nullptr);
}

inline BlockKey Topology::key(int id) const {
  const int found = row_of(id);
  return found >= 0 ? keys_[found] : tree_->key(id);
}

template <class Visit>
void Topology::for_each_near(const Visit& visit) const {
  int n = 0;
  for (; n < std::ssize(halo_) && halo_[n] < first_; ++n) visit(row(count_ + n, halo_[n]));
  for (int block = 0; block < count_; ++block) visit(row(block, first_ + block));
  for (; n < std::ssize(halo_); ++n) visit(row(count_ + n, halo_[n]));
}

}  // namespace meshpack::detail
