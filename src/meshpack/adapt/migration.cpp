#include <algorithm>
#include <map>

#include <meshpack/adapt/migration.hpp>
#include <meshpack/field/field_store.hpp>

namespace meshpack::detail {
namespace {

/// The earlier blocks that a new one is made from: itself, its parent, or its children.
struct Ancestry {
  const Mesh& before;
  const Mesh& after;
  const std::vector<int>& origins;

  int first(int id) const { return origins[id]; }
  int last(int id) const {
    return first(id) + (level_change(id) < 0 ? before.tree(internal).halves().size() - 1 : 0);
  }
  int level_change(int id) const { return after.key(id).level - before.key(first(id)).level; }
  bool stays(int id) const {
    return level_change(id) == 0 && before.owns(first(id)) && after.owns(id);
  }
};

/// The earlier blocks that hold elements of a new one. Beside a refined block's parent these are
/// the parent's finer neighbours, whose values on the surface are kept.
std::vector<PlacedBlock> earlier_holders(const Ancestry& blocks, int id, Centering centering) {
  const Mesh& before = blocks.before;
  std::vector<PlacedBlock> holders;
  for (int old = blocks.first(id); old <= blocks.last(id); ++old)
    holders.push_back({old, before.key(old)});
  if (centering == Centering::cell || blocks.level_change(id) <= 0) return holders;
  for (const Index3& direction : directions_within(Reach::all, before.block_shape())) {
    before.tree(internal).for_each_neighbor(blocks.first(id), direction,
                                            [&](int other, const BlockKey& key) {
                                              if (key.level == blocks.after.key(id).level)
                                                holders.push_back({other, key});
                                            });
  }
  return holders;
}

TransferList migration_transfers(const Ancestry& blocks, Centering centering) {
  const BlockShape& shape = blocks.after.block_shape();
  TransferList list(blocks.before, blocks.after);
  std::vector<Share> shares;
  for (int id = 0; id < blocks.after.total_blocks(); ++id) {
    if (blocks.stays(id)) continue;
    const PlacedBlock to{id, blocks.after.key(id)};
    const std::vector<PlacedBlock> holders = earlier_holders(blocks, id, centering);
    const auto is_here = [&](const PlacedBlock& holder) { return blocks.before.owns(holder.id); };
    if (!blocks.after.owns(id) && std::ranges::none_of(holders, is_here)) continue;
    shares.clear();
    for (int component = 0; component < placements(centering); ++component) {
      deal_out(shape, centering, component, to.key,
               {reach_of(shape, centering, component, Depth::none)}, holders, shares);
    }
    for (const Share& share : shares)
      list.add_elements(holders[share.holder], to, share.box, share.component);
  }
  return list;
}

/// The ghosts that prolongation takes its slopes from.
GhostScope scope_for_slopes(Centering centering) {
  if (centering == Centering::cell) return {Reach::faces, true};
  return {Reach::all, false, centering, Depth::rim, true};
}

constexpr int no_storage = -1;

/// A sparse field's idle count on each new block of this rank, or `no_storage`. Collective.
std::vector<int> inherited_idleness(const FieldStore::Stored& stored, const Ancestry& blocks) {
  std::vector<int> mine = stored.idle;
  for (std::size_t block = 0; block < mine.size(); ++block) {
    if (!stored.slots[block]) mine[block] = no_storage;
  }
  const std::vector<int> all = blocks.before.communicator().all_gather<int>(mine);
  std::vector<int> inherited;
  for (int id = blocks.after.first_id(); blocks.after.owns(id); ++id) {
    inherited.push_back(*std::max_element(&all[blocks.first(id)], &all[blocks.last(id)] + 1));
  }
  return inherited;
}

}  // namespace

void Migration::run(const Stream& stream, const Mesh& next, const std::vector<int>& origins,
                    Real time, bool keep_values) {
  Fields& fields = exchanger_.fields();
  FieldStore& store = fields.store(internal);
  const Mesh present = fields.mesh();
  const Ancestry blocks{present, next, origins};

  std::map<Centering, std::vector<Field>> moving;
  std::map<Field, std::vector<int>> idleness;
  for (const FieldStore::Stored& stored : store.all()) {
    if (stored.field.is_scratch()) continue;
    if (keep_values) moving[stored.field.centering()].push_back(stored.field);
    if (stored.field.has(Property::sparse))
      idleness[stored.field] = inherited_idleness(stored, blocks);
  }
  const auto wanted = [&](const Field& field, int block) {
    return !field.has(Property::sparse) || idleness.at(field)[block] != no_storage;
  };
  std::vector<int> survivors;
  for (int id = next.first_id(); next.owns(id); ++id) {
    survivors.push_back(blocks.stays(id) ? origins[id] - present.first_id() : -1);
  }

  // Everything that can run out of memory comes before anything changes.
  store.reserve(stream, survivors, wanted);
  // Synchronizing can change last bits, which a move between ranks alone must not do.
  bool refines = false;
  for (int id = 0; id < next.total_blocks() && !refines; ++id)
    refines = blocks.level_change(id) > 0;
  std::vector<GhostFill*> slopes;
  for (const auto& [centering, group] : moving) {
    if (!convoys_.contains(centering)) convoys_.try_emplace(centering, exchanger_.new_mailbox());
    Convoy& convoy = convoys_.at(centering);
    const Pack old_blocks = fields.pack(stream, group);
    convoy.plan.rebuild(stream, migration_transfers(blocks, centering));
    const int variables = variables_per_transfer(old_blocks);
    present.communicator().agree([&] {
      convoy.mailbox.prepare(stream, convoy.plan, variables);
      grow_to(stream, convoy.held, "blocks in a remesh", convoy.plan.held_cells() * variables);
    });
    if (refines)
      slopes.push_back(&exchanger_.ghost_fill(stream, old_blocks, scope_for_slopes(centering)));
  }
  for (GhostFill* fill : slopes) {
    fill->start(stream, {.value = time});
    sync_wait(fill->finish(stream));
  }
  for (const auto& [centering, group] : moving) {
    Convoy& convoy = convoys_.at(centering);
    PackTransfers transfers(stream, fields, exchanger_.rules(), fields.pack(stream, group), true);
    transfers.time = {.value = time};
    convoy.mailbox.send(stream, std::cref(transfers));
    transfers(stream, convoy.plan.local(), convoy.held.data());
  }

  store.relocate(stream, next, survivors, wanted);
  for (const auto& [field, counts] : idleness) {
    std::ranges::transform(counts, store[field].idle.begin(),
                           [](int count) { return max(count, 0); });
  }
  for (const auto& [centering, group] : moving) {
    Convoy& convoy = convoys_.at(centering);
    const Pack new_blocks = fields.pack(stream, group);
    copy_transfers(stream, convoy.plan.unholding(), {new_blocks, convoy.held.data()});
    sync_wait(convoy.mailbox.finish(stream, new_blocks));
    if (centering != Centering::face) continue;
    for (int block = 0; block < next.blocks(); ++block) {
      if (blocks.level_change(next.first_id() + block) > 0)
        convoy.refined.add(next.block_shape(), block, next.block_shape().interior());
    }
    convoy.refined.upload(stream);
    convoy.refined.preserve_divergence(stream, new_blocks);
  }
}

}  // namespace meshpack::detail
