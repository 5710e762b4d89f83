#include <algorithm>
#include <map>

#include <meshpack/exchange/inner_blocks.hpp>
#include <meshpack/field/field_store.hpp>
#include <meshpack/solver/block_groups.hpp>

namespace meshpack::detail {
namespace {

GhostNeeds needs_of(const Mesh& mesh, int id, const std::vector<TransferPlan::Message>& messages) {
  GhostNeeds needs;
  for (int face = 0; face < 6; ++face) {
    if (!mesh.spec().active(face / 2)) continue;
    const int neighbor = mesh.tree(internal).face(id, face / 2, face % 2 == 1);
    if (neighbor == BlockTree::coarser || neighbor == BlockTree::finer) return {.levels = true};
    if (neighbor == BlockTree::outside || mesh.owns(neighbor)) continue;
    const auto message =
        std::ranges::lower_bound(messages, mesh.owner(neighbor), {}, &TransferPlan::Message::rank);
    needs.messages.push_back(static_cast<int>(message - messages.begin()));
  }
  return needs;
}

void absorb(GhostNeeds& needs, const GhostNeeds& more) {
  needs.levels = needs.levels || more.levels;
  needs.messages.insert(needs.messages.end(), more.messages.begin(), more.messages.end());
  std::ranges::sort(needs.messages);
  needs.messages.erase(std::unique(needs.messages.begin(), needs.messages.end()),
                       needs.messages.end());
}

/// The fewest blocks that fill a GPU.
int blocks_worth_a_launch(const Mesh& mesh) {
  return divide_up(4 * ExecutionSpace().concurrency(), mesh.block_shape().interior().size());
}

}  // namespace

std::vector<BlockGroup> group_blocks(Fields& fields, const Field& field,
                                     const std::vector<TransferPlan::Message>& messages,
                                     Reach reach, int pack_size) {
  const Mesh& mesh = fields.mesh();
  const bool alone = mesh.blocks() == mesh.total_blocks();  // so there is nothing to overlap
  const std::vector<bool> allocated = fields.store(internal)[field].allocation();
  std::map<GhostNeeds, std::vector<int>> by_needs;
  for (int block = 0; block < mesh.blocks(); ++block) {
    if (!allocated[block]) continue;
    GhostNeeds needs;
    const int id = mesh.first_id() + block;
    absorb(needs, reach == Reach::all ? GhostNeeds{.levels = !is_inner(mesh, id)}
                  : alone             ? GhostNeeds{.levels = mesh.tree(internal).has_interfaces()}
                                      : needs_of(mesh, id, messages));
    // MPI may move nothing while a CPU computes, so a rank that began a long launch with its sends
    // unfinished would hold up its peers.
    if (device_is_host && pack_size <= 0 && !needs.none()) needs = {.levels = true};
    by_needs[needs].push_back(block);
  }

  const int worthwhile = pack_size > 0 ? pack_size : blocks_worth_a_launch(mesh);
  std::vector<BlockGroup> groups;
  for (const auto& [needs, blocks] : by_needs) {
    bool fresh = groups.empty() || groups.back().needs.none() ||
                 std::ssize(groups.back().blocks) >= worthwhile;
    if (!fresh) absorb(groups.back().needs, needs);
    for (const int block : blocks) {
      if (std::exchange(fresh, false) || std::ssize(groups.back().blocks) == pack_size)
        groups.push_back({needs, {}});
      groups.back().blocks.push_back(block);
    }
  }
  return groups;
}

}  // namespace meshpack::detail
