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
    return first(id) + (level_change(id) < 0 ? before.tree().halves().size() - 1 : 0);
  }
  int level_change(int id) const { return after.key(id).level - before.key(first(id)).level; }
  bool stays(int id) const {
    return level_change(id) == 0 && before.owns(first(id)) && after.owns(id);
  }
};

TransferList migration_transfers(const Ancestry& blocks) {
  TransferList list(blocks.before, blocks.after);
  for (int id = 0; id < blocks.after.total_blocks(); ++id) {
    if (blocks.stays(id)) continue;
    for (int old = blocks.first(id); old <= blocks.last(id); ++old) {
      if (!blocks.before.owns(old) && !blocks.after.owns(id)) continue;
      list.add({old, blocks.before.key(old)}, {id, blocks.after.key(id)},
               blocks.after.block_shape().interior());
    }
  }
  return list;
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
  FieldStore& store = fields.store();
  const Mesh present = fields.mesh();
  const Ancestry blocks{present, next, origins};

  std::vector<Field> moving;
  std::map<Field, std::vector<int>> idleness;
  for (const FieldStore::Stored& stored : store.all()) {
    if (stored.field.is_scratch()) continue;
    if (keep_values) moving.push_back(stored.field);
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
  if (!moving.empty()) {
    const Pack old_blocks = fields.pack(stream, moving);
    plan_.rebuild(stream, migration_transfers(blocks));
    present.communicator().agree([&] {
      mailbox_.prepare(stream, plan_, old_blocks.variables());
      grow_to(stream, held_, "blocks in a remesh", plan_.held_cells() * old_blocks.variables());
    });
    GhostFill& slopes = exchanger_.ghost_fill(stream, old_blocks, {Reach::faces, true});
    slopes.start(stream, {.value = time});
    sync_wait(slopes.finish(stream));
    const PackTransfers transfers(stream, fields, exchanger_.rules(), old_blocks, true);
    mailbox_.send(stream, std::cref(transfers));
    transfers(stream, plan_.local(), held_.data());
  }

  store.relocate(stream, next, survivors, wanted);
  for (const auto& [field, counts] : idleness) {
    std::ranges::transform(counts, store[field].idle.begin(),
                           [](int count) { return max(count, 0); });
  }
  if (moving.empty()) return;
  const Pack new_blocks = fields.pack(stream, moving);
  copy_transfers(stream, plan_.unholding(), {new_blocks, held_.data()});
  sync_wait(mailbox_.finish(stream, new_blocks));
}

}  // namespace meshpack::detail
