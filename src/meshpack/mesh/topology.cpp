#include <algorithm>
#include <bit>

#include <meshpack/mesh/topology.hpp>

namespace meshpack::detail {

/// Carries the entries of an earlier topology across a change.
class Topology::Patch {
 public:
  static constexpr int changed = -1;

  Patch(const Topology& earlier, const TreeChange& change)
      : earlier_(earlier), change_(change), halo_ids_(earlier.halo_.size()) {
    own_ids_.reserve(earlier.count_);
    for (const TreeChange::Fate& fate : change.fates(earlier.first_, earlier.count_))
      own_ids_.push_back(id_after(fate));
    std::ranges::transform(earlier.halo_, halo_ids_.begin(),
                           [&](int id) { return id_after(change.fate(id)); });
  }

  const Topology& earlier() const { return earlier_; }
  const TreeChange& change() const { return change_; }
  int earlier_row(const TreeChange::Origin& origin) const {
    return origin.level_change == 0 ? earlier_.row_of(origin.id) : -1;
  }

  /// The entry in the new ids, or `changed`. It appends finer neighbours to those of `next`.
  int carry(int old_entry, const Index3& direction, Topology& next) const {
    const Contact contact = contact_in(old_entry);
    if (contact == Contact::outside) return old_entry;
    if (contact != Contact::finer) {
      const int id = renumbered(value_in(old_entry));
      return id == changed ? changed : entry(contact, id);
    }
    const auto start = static_cast<int>(next.finer_ids_.size());
    for (int n = 0; n < next.tree_->touching_halves(direction).size(); ++n) {
      next.finer_ids_.push_back(renumbered(earlier_.finer_ids_[value_in(old_entry) + n]));
      if (next.finer_ids_.back() != changed) continue;
      next.finer_ids_.resize(start);
      return changed;
    }
    return entry(contact, start);
  }

  int renumbered(int id) const {
    if (earlier_.owns(id)) return own_ids_[id - earlier_.first_];
    const int row = earlier_.row_in_halo(id);
    return row >= 0 ? halo_ids_[row - earlier_.count_] : id_after(change_.fate(id));
  }

 private:
  static int id_after(const TreeChange::Fate& fate) {
    return fate.level_change == 0 ? fate.id : changed;
  }

  const Topology& earlier_;
  const TreeChange& change_;
  std::vector<int> own_ids_;
  std::vector<int> halo_ids_;
};

Topology::Topology(const BlockTree& tree, int first, int count)
    : tree_(&tree), first_(first), count_(count) {
  build(nullptr);
}

Topology::Topology(const BlockTree& tree, int first, int count, const Topology& earlier,
                   const TreeChange& change)
    : tree_(&tree), first_(first), count_(count) {
  const Patch patch(earlier, change);
  // The allocator reuses memory for sizes that it has seen, and maps fresh pages for a larger one.
  const std::size_t rows = std::bit_ceil(count + earlier.halo_.size());
  keys_.reserve(rows);
  entries_.reserve(rows * earlier.directions_.size());
  finer_ids_.reserve(std::bit_ceil(earlier.finer_ids_.size() + earlier.finer_ids_.size() / 4));
  build(&patch);
}

void Topology::build(const Patch* patch) {
  const Index3 active = tree_->halves().upper - Index3{1, 1, 1};
  const Box directions{-active, tree_->halves().upper};
  for (int n = 0; n < directions.size(); ++n) directions_.push_back(directions[n]);
  const Index3 extent = directions.extent();
  strides_ = times(active, {1, extent[0], extent[0] * extent[1]});

  undisturbed_.assign(count_, -1);
  if (patch) trace_lineage(*patch);
  find_own_keys(patch);
  irregular_.resize(keys_.size());
  entries_.resize(keys_.size() * directions_.size());
  const auto note = [&](int id, const BlockKey&) {
    if (!owns(id) && (halo_.empty() || halo_.back() != id)) halo_.push_back(id);
  };
  for (int block = 0; block < count_; ++block) {
    if (patch && undisturbed_[block] >= 0) {
      renumber_row(block, patch->earlier());
      continue;
    }
    const int id = first_ + block;
    fill_row(block, id, patch, patch ? patch->earlier_row(patch->change().origin(id)) : -1);
    if (count_ == tree_->size() || irregular_[block] == 0) continue;
    for (const Index3& direction : directions_) row(block, id).for_each(direction, note);
  }

  std::ranges::sort(halo_);
  halo_.erase(std::unique(halo_.begin(), halo_.end()), halo_.end());
  irregular_.resize(keys_.size() + halo_.size());
  entries_.resize(irregular_.size() * directions_.size());
  for (const int id : halo_) {
    const int earlier_row = patch ? patch->earlier_row(patch->change().origin(id)) : -1;
    keys_.push_back(patch && earlier_row >= 0 ? patch->earlier().keys_[earlier_row]
                                              : tree_->key(id));
    fill_row(static_cast<int>(keys_.size()) - 1, id, patch, earlier_row);
  }
}

void Topology::trace_lineage(const Patch& patch) {
  const Topology& earlier = patch.earlier();
  successors_.resize(earlier.count_);
  for (int block = 0; block < earlier.count_; ++block) {
    const int id = patch.renumbered(earlier.first_ + block);
    successors_[block] = owns(id) ? id - first_ : -1;
    if (owns(id)) undisturbed_[id - first_] = block;
  }
  const auto successor = [&](int id) {
    return earlier.owns(id) ? successors_[id - earlier.first_] : -1;
  };
  earlier.for_each_near([&](const Neighbors& block) {
    if (successor(block.id) >= 0) return;
    for (const Index3& direction : directions_) {
      block.for_each(direction, [&](int id, const BlockKey&) {
        if (successor(id) >= 0) undisturbed_[successor(id)] = -1;
      });
    }
  });
}

void Topology::find_own_keys(const Patch* patch) {
  keys_.reserve(count_);
  const auto walk_up_to = [&](int end) {
    const auto known = static_cast<int>(keys_.size());
    if (known < end)
      tree_->walk(first_ + known, end - known, [&](const BlockKey& key) { keys_.push_back(key); });
  };
  for (int block = 0; patch && block < std::ssize(successors_); ++block) {
    if (successors_[block] < 0) continue;
    walk_up_to(successors_[block]);
    keys_.push_back(patch->earlier().keys_[block]);
  }
  walk_up_to(count_);
}

void Topology::renumber_row(int row, const Topology& earlier) {
  const std::size_t width = directions_.size();
  const int* const before = &earlier.entries_[undisturbed_[row] * width];
  int* const entries = &entries_[row * width];
  const auto renumbered = [first = first_, earlier_first = earlier.first_,
                           successors = successors_.data()](int id) {
    return first + successors[id - earlier_first];
  };
  irregular_[row] = earlier.irregular_[undisturbed_[row]];
  if (irregular_[row] == 0) {
    std::transform(before, before + width, entries,
                   [&](int old) { return entry(Contact::same_level, renumbered(value_in(old))); });
    return;
  }
  for (std::size_t n = 0; n < width; ++n) {
    const Contact contact = contact_in(before[n]);
    if (contact <= Contact::coarser) {
      entries[n] = entry(contact, renumbered(value_in(before[n])));
    } else if (contact == Contact::outside) {
      entries[n] = before[n];
    } else {
      entries[n] = entry(contact, static_cast<int>(finer_ids_.size()));
      const int* finer = &earlier.finer_ids_[value_in(before[n])];
      for (int left = tree_->touching_halves(directions_[n]).size(); left > 0; --left)
        finer_ids_.push_back(renumbered(*finer++));
    }
  }
}

void Topology::fill_row(int row, int id, const Patch* patch, int earlier_row) {
  const std::size_t width = directions_.size();
  int* const entries = &entries_[row * width];
  const int* const earlier =
      patch && earlier_row >= 0 ? &patch->earlier().entries_[earlier_row * width] : nullptr;
  std::uint32_t irregular = 0;
  for (std::size_t n = 0; n < width; ++n) {
    int found = n == width / 2 ? entry(Contact::same_level, id)
                : earlier      ? patch->carry(earlier[n], directions_[n], *this)
                               : Patch::changed;
    if (found == Patch::changed) found = search(keys_[row], directions_[n]);
    entries[n] = found;
    if (contact_in(found) != Contact::same_level || !owns(value_in(found)))
      irregular |= direction_bit(directions_[n]);
  }
  irregular_[row] = irregular;
}

int Topology::search(const BlockKey& key, const Index3& direction) {
  const auto start = static_cast<int>(finer_ids_.size());
  int found = entry(Contact::outside, 0);
  tree_->for_each_neighbor(key, direction, [&](int id, const BlockKey& its) {
    if (its.level > key.level) finer_ids_.push_back(id);
    found = its.level > key.level   ? entry(Contact::finer, start)
            : its.level < key.level ? entry(Contact::coarser, id)
                                    : entry(Contact::same_level, id);
  });
  return found;
}

int Topology::row_in_halo(int id) const {
  const auto found = std::ranges::lower_bound(halo_, id);
  return found != halo_.end() && *found == id ? count_ + static_cast<int>(found - halo_.begin())
                                              : -1;
}

Contact Topology::Neighbors::search_contact(const Index3& direction) const {
  const std::optional<BlockTree::Node> node = topology_->tree().beside(key, direction);
  return !node                     ? Contact::outside
         : node->split != 0        ? Contact::finer
         : node->level < key.level ? Contact::coarser
                                   : Contact::same_level;
}

}  // namespace meshpack::detail
