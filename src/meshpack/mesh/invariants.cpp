#include <algorithm>

#include <fmt/core.h>

#include <meshpack/mesh/invariants.hpp>
#include <meshpack/mesh/poles.hpp>

namespace meshpack::detail {
namespace {

[[noreturn]] void broken_at(const BlockTree& tree, int id, const std::string& problem) {
  throw Error(fmt::format("the tree of blocks is broken: the block with id {} ({}) {}", id,
                          key_text(tree.key(id)), problem));
}

/// Each rank looks from its own blocks for much coarser ones, and so all pairs are seen.
void check_balance(const Mesh& mesh) {
  const BlockTree& tree = mesh.tree(internal);
  const std::vector<Index3> directions = directions_within(Reach::all, mesh.block_shape());
  for (int id = mesh.first_id(); mesh.owns(id); ++id) {
    for (const Index3& direction : directions) {
      const std::optional<BlockTree::Node> other = tree.beside(mesh.key(id), direction);
      if (!other || mesh.key(id).level - other->level <= 1) continue;
      broken_at(tree, id,
                fmt::format("touches the one with id {} ({}), against the 2:1 balance", other->id,
                            key_text(tree.key(other->id))));
    }
  }
}

void check_rings(const Mesh& mesh) {
  const Index3 next = 1 * static_cast<Axis>(azimuth_of(mesh.spec().coordinates));
  for (int id = mesh.first_id(); mesh.owns(id); ++id) {
    if (touches_pole(mesh.spec(), mesh.key(id)) &&
        mesh.topology(internal).around(id).contact(next) != Contact::same_level)
      broken_at(mesh.tree(internal), id,
                "touches a pole, and the next one along φ has another level");
  }
}

/// A topology that remeshes have patched must say what a search does.
void check_topology(const Mesh& mesh) {
  const BlockTree& tree = mesh.tree(internal);
  const std::vector<Index3> directions = directions_within(Reach::all, mesh.block_shape());
  mesh.topology(internal).for_each_near([&](const Topology::Neighbors& block) {
    std::vector<int> stored;
    std::vector<int> found;
    for (const Index3& direction : directions) {
      block.for_each(direction, [&](int id, const BlockKey&) { stored.push_back(id); });
      tree.for_each_neighbor(tree.keys()[block.id], direction,
                             [&](int id, const BlockKey&) { found.push_back(id); });
    }
    if (stored != found || block.key != tree.keys()[block.id])
      broken_at(tree, block.id, "has other neighbours than its rank has stored");
  });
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
    const BlockKey& key = tree.keys()[id];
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
    check_balance(mesh);
    check_topology(mesh);
    check_rings(mesh);
  });
  check_agreement(mesh);
}

}  // namespace meshpack::detail
