#include <algorithm>
#include <map>

#include <meshpack/exchange/inner_blocks.hpp>
#include <meshpack/field/field_store.hpp>
#include <meshpack/mesh/poles.hpp>
#include <meshpack/solver/block_groups.hpp>

namespace meshpack::detail {
namespace {

GhostNeeds needs_of(const Mesh& mesh, int id, const std::vector<TransferPlan::Message>& messages) {
  const Topology::Neighbors block = mesh.topology(internal).around(id);
  if (touches_pole(mesh.spec(), block.key)) return {.levels = true};
  GhostNeeds needs;
  for (int face = 0; face < 6; ++face) {
    const Index3 direction = (face % 2 == 0 ? -1 : 1) * static_cast<Axis>(face / 2);
    if ((block.irregular & direction_bit(direction)) == 0) continue;
    if (block.contact(direction) == Contact::outside) continue;
    if (block.contact(direction) != Contact::same_level) return {.levels = true};
    const int neighbor = block.neighbor(direction);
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
  const bool has_late_ghosts = mesh.tree(internal).has_interfaces() || has_poles(mesh.spec());
  const std::vector<Slot>& slots = fields.store(internal)[field].slots;
  std::map<GhostNeeds, std::vector<int>> by_needs;
  for (int block = 0; block < mesh.blocks(); ++block) {
    if (!slots[block]) continue;
    const int id = mesh.first_id() + block;
    GhostNeeds needs{.levels =
                         reach == Reach::all ? !is_inner(mesh, id) : alone && has_late_ghosts};
    if (reach == Reach::faces && !alone) absorb(needs, needs_of(mesh, id, messages));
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
