#include <algorithm>

#include <fmt/core.h>

#include <meshpack/mesh/invariants.hpp>

namespace meshpack::detail {
namespace {

std::string place_in_tree(const BlockKey& key) {
  return fmt::format("level {}, position ({}, {}, {})", key.level, key.position[0], key.position[1],
                     key.position[2]);
}

[[noreturn]] void broken_at(const BlockTree& tree, int id, const std::string& problem) {
  throw Error(fmt::format("the tree of blocks is broken: the block with id {} ({}) {}", id,
                          place_in_tree(tree.key(id)), problem));
}

/// Walks down from `place`, which the blocks from `id` on must tile. Returns the id after them.
int past_blocks_in(const BlockTree& tree, const BlockKey& place, int id) {
  if (id == tree.size())
    broken_at(tree, id - 1, "is the last, and leaves " + place_in_tree(place) + " uncovered");
  BlockKey ancestor = tree.key(id);
  if (ancestor == place) return id + 1;
  while (ancestor.level > place.level) ancestor = ancestor.parent();
  if (ancestor != place)
    broken_at(tree, id,
              "overlaps another, or follows a gap: next on the curve is " + place_in_tree(place));
  for (int n = 0; n < tree.halves().size(); ++n)
    id = past_blocks_in(tree, place.child(tree.halves()[n]), id);
  return id;
}

void check_cover(const Mesh& mesh) {
  const BlockTree& tree = mesh.tree(internal);
  const BlockTree roots(mesh.spec());
  int id = 0;
  for (const BlockKey& root : roots.keys()) id = past_blocks_in(tree, root, id);
  if (id < tree.size()) broken_at(tree, id, "overlaps another, or lies outside the domain");
}

/// Each rank looks from its own blocks for much coarser ones, and so all pairs are seen.
void check_balance(const Mesh& mesh) {
  const BlockTree& tree = mesh.tree(internal);
  const std::vector<Index3> directions = directions_within(Reach::all, mesh.block_shape());
  for (int id = mesh.first_id(); mesh.owns(id); ++id) {
    for (const Index3& direction : directions) {
      std::optional<BlockKey> place = tree.beside(id, direction);
      for (; place && place->level >= 0; place = place->parent()) {
        const std::optional<int> other = tree.find(*place);
        if (!other || tree.key(id).level - place->level <= 1) continue;
        broken_at(tree, id,
                  fmt::format("touches the one with id {} ({}), against the 2:1 balance", *other,
                              place_in_tree(*place)));
      }
    }
  }
}

void check_owners(const Mesh& mesh) {
  const Partition& partition = mesh.partition(internal);
  const int ranks = mesh.communicator().size();
  bool sound = partition.ranks() == ranks && partition.first(0) == 0 &&
               partition.first(ranks) == mesh.total_blocks();
  for (int rank = 0; sound && rank < ranks; ++rank) sound = partition.count(rank) >= 0;
  if (sound) return;
  throw Error(fmt::format("the partition is broken: it does not deal {} blocks out to {} ranks",
                          mesh.total_blocks(), ranks));
}

void check_agreement(const Mesh& mesh) {
  const BlockTree& tree = mesh.tree(internal);
  std::vector<std::int64_t> mine;
  for (int id = 0; id < tree.size(); ++id) {
    const BlockKey& key = tree.key(id);
    mine.insert(mine.end(),
                {key.level, key.position[0], key.position[1], key.position[2], mesh.owner(id)});
  }
  const std::string_view bytes(reinterpret_cast<const char*>(mine.data()),
                               mine.size() * sizeof(std::int64_t));
  const std::string first = mesh.communicator().broadcast(std::string(bytes));
  mesh.communicator().agree([&] {
    if (bytes == first) return;
    const std::size_t same = std::ranges::mismatch(bytes, first).in1 - bytes.begin();
    broken_at(
        tree, min(static_cast<int>(same / (bytes.size() / tree.size())), tree.size() - 1),
        fmt::format("on rank {} has another place or owner on rank 0", mesh.communicator().rank()));
  });
}

}  // namespace

void check_invariants(const Mesh& mesh) {
  mesh.communicator().agree([&] {
    check_owners(mesh);
    check_cover(mesh);
    check_balance(mesh);
  });
  check_agreement(mesh);
}

}  // namespace meshpack::detail
