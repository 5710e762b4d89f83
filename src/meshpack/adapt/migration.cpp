#include <algorithm>
#include <map>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/adapt/migration.hpp>
#include <meshpack/field/field_store.hpp>

namespace meshpack::detail {
namespace {

/// How the blocks of two meshes are related.
struct Ancestry {
  const Mesh& before;
  const Mesh& after;
  const TreeChange& change;
  std::vector<TreeChange::Origin> origins = change.origins(after.first_id(), after.blocks());

  int siblings() const { return change.tree().siblings(); }
  /// How many earlier blocks a new one is made from.
  int sources(const TreeChange::Origin& origin) const {
    return origin.level_change < 0 ? siblings() : 1;
  }
  /// What one of this rank's new blocks was among its earlier ones, or -1.
  int survivor(int block) const {
    const auto [id, level_change] = origins[block];
    return level_change == 0 && before.owns(id) ? id - before.first_id() : -1;
  }

  /// The new blocks that this rank sends values to or receives them for, in curve order.
  std::vector<int> concerned(Centering centering) const {
    std::vector<int> ids;
    for (int block = 0; block < after.blocks(); ++block) {
      if (survivor(block) < 0) ids.push_back(after.first_id() + block);
    }
    const auto add_remote = [&](const TreeChange::Fate& fate) {
      for (int id = fate.id; id < fate.id + (fate.level_change > 0 ? siblings() : 1); ++id) {
        if (!after.owns(id)) ids.push_back(id);
      }
    };
    if (before.communicator().size() == 1) return ids;
    std::ranges::for_each(change.fates(before.first_id(), before.blocks()), add_remote);
    for (const int id : before.topology(internal).halo()) {
      if (centering != Centering::cell && change.fate(id).level_change > 0)
        add_remote(change.fate(id));
    }
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return ids;
  }
};

/// The earlier blocks that hold elements of a new one. Beside a refined block's parent these are
/// the parent's finer neighbours, whose values on the surface are kept.
void find_earlier_holders(const Ancestry& blocks, const PlacedBlock& to, Centering centering,
                          std::vector<PlacedBlock>& holders) {
  const TreeChange::Origin origin = blocks.change.origin(to.id);
  holders.clear();
  if (origin.level_change < 0) {
    for_each_in(blocks.change.tree().halves(), [&](const Index3& offset) {
      holders.push_back({origin.id + static_cast<int>(holders.size()), to.key.child(offset)});
    });
    return;
  }
  holders.push_back({origin.id, origin.level_change > 0 ? to.key.parent() : to.key});
  if (centering == Centering::cell || origin.level_change == 0) return;
  const Topology::Neighbors parent = blocks.before.topology(internal).around(origin.id);
  for (const Index3& direction : directions_within(Reach::all, blocks.before.block_shape())) {
    parent.for_each(direction, [&](int other, const BlockKey& key) {
      if (key.level == to.key.level) holders.push_back({other, key});
    });
  }
}

void plan_migration(const Stream& stream, const Ancestry& blocks, Centering centering,
                    TransferPlan& plan) {
  const BlockShape& shape = blocks.after.block_shape();
  TransferList& list = plan.draft(blocks.before, blocks.after);
  std::vector<PlacedBlock> holders;
  std::vector<Share> shares;
  for (const int id : blocks.concerned(centering)) {
    const PlacedBlock to{id, blocks.after.topology(internal).key(id)};
    find_earlier_holders(blocks, to, centering, holders);
    if (centering == Centering::cell) {
      for (const PlacedBlock& holder : holders) list.add(holder, to, shape.interior());
      continue;
    }
    shares.clear();
    for (int component = 0; component < placements(centering); ++component) {
      deal_out(shape, centering, component, to.key,
               {reach_of(shape, centering, component, Depth::none)}, holders, shares);
    }
    for (const Share& share : shares)
      list.add_elements(holders[share.holder], to, share.box, share.component);
  }
  plan.upload(stream);
}

/// The ghosts that prolongation reads.
GhostScope scope_for_prolongation(Centering centering, bool wide) {
  const GhostScope slopes = centering == Centering::cell
                                ? GhostScope{Reach::faces, true}
                                : GhostScope{Reach::all, false, centering, Depth::one_layer, true};
  return wide ? for_wide_prolongation(slopes) : slopes;
}

/// The blocks that split. By the 2:1 balance, the coarser ones beside them are among them.
std::shared_ptr<const SharedSet> splitting_blocks(const Mesh& mesh, const TreeChange& change) {
  BitString splitting(mesh.total_blocks());
  for (const Splice& splice : change.splices()) {
    if (splice.removed == 1) splitting.set(splice.at);
  }
  return std::make_shared<SharedSet>(SharedSet{mesh, splitting, splitting});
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
  inherited.reserve(blocks.origins.size());
  for (const TreeChange::Origin& origin : blocks.origins)
    inherited.push_back(std::ranges::max(std::span(&all[origin.id], blocks.sources(origin))));
  return inherited;
}

}  // namespace

void Migration::run(const Stream& stream, const Mesh& next, const TreeChange& change, Real time,
                    bool keep_values) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: move blocks");
  Fields& fields = exchanger_.fields();
  FieldStore& store = fields.store(internal);
  const Mesh present = fields.mesh();
  const Ancestry blocks{present, next, change};

  std::map<Centering, std::vector<Field>> moving;
  std::map<Field, std::vector<int>> idleness;
  for (const FieldStore::Stored& stored : store.all()) {
    if (stored.field.is_scratch()) continue;
    if (keep_values) moving[stored.field.centering()].push_back(stored.field);
    if (stored.field.has(Property::sparse))
      idleness[stored.field] = inherited_idleness(stored, blocks);
  }
  const auto wanted = [&](const Field& field, int block) {
    return idleness.at(field)[block] != no_storage;
  };
  std::vector<int> survivors(next.blocks());
  for (int block = 0; block < next.blocks(); ++block) survivors[block] = blocks.survivor(block);

  // Everything that can run out of memory comes before anything changes.
  store.reserve(stream, survivors, wanted);
  // Synchronizing can change last bits, which a move between ranks alone must not do.
  const auto splitting = change.refines() ? splitting_blocks(present, change) : nullptr;
  std::vector<GhostFill*> fills;
  for (const auto& [centering, group] : moving) {
    Mover& mover = movers_.try_emplace(centering, exchanger_.network()).first->second;
    Transport::connect(present.communicator(), {mover.mailbox.transport()}, [&] {
      const Pack old_blocks = fields.pack(stream, group);
      plan_migration(stream, blocks, centering, mover.plan);
      const int variables = variables_per_transfer(old_blocks);
      mover.mailbox.reserve(stream, mover.plan, variables);
      grow_to(stream, mover.held, "blocks in a remesh", mover.plan.held_cells() * variables);
    });
    if (!splitting) continue;
    // Fields with a wide prolongation are filled apart, since a deeper fill changes the faces that
    // slopes are taken from.
    std::map<bool, std::vector<Field>> by_width;
    for (const Field& field : group)
      by_width[exchanger_.rules().prolongs_widely(field)].push_back(field);
    for (const auto& [wide, alike] : by_width) {
      fills.push_back(&exchanger_.ghost_fill(stream, fields.pack(stream, alike),
                                             scope_for_prolongation(centering, wide), splitting));
    }
  }
  for (GhostFill* fill : fills) {
    fill->start(stream, {.value = time});
    sync_wait(fill->finish(stream));
  }
  for (const auto& [centering, group] : moving) {
    Mover& mover = movers_.at(centering);
    PackTransfers transfers(stream, fields, exchanger_.rules(), fields.pack(stream, group), true);
    transfers.time = {.value = time};
    mover.mailbox.send(stream, std::cref(transfers));
    transfers(stream, mover.plan.local(), mover.held.data());
  }

  store.relocate(stream, next, survivors, wanted);
  for (const auto& [field, counts] : idleness) {
    std::ranges::transform(counts, store[field].idle.begin(),
                           [](int count) { return max(count, 0); });
  }
  for (const auto& [centering, group] : moving) {
    Mover& mover = movers_.at(centering);
    const Pack new_blocks = fields.pack(stream, group);
    copy_transfers(stream, mover.plan.unholding(), {new_blocks, mover.held.data()});
    sync_wait(mover.mailbox.finish(stream, new_blocks));
    if (centering != Centering::face) continue;
    for (int block = 0; block < next.blocks(); ++block) {
      if (blocks.origins[block].level_change > 0)
        mover.refined.add(next.block_shape(), block, next.block_shape().interior());
    }
    mover.refined.upload(stream);
    for (const VariableRange& faces : exchanger_.rules().preserving_divergence(new_blocks))
      mover.refined.preserve_divergence(stream, new_blocks, faces);
  }
}

}  // namespace meshpack::detail
