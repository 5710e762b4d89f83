#include <algorithm>
#include <numeric>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/comm/turn.hpp>
#include <meshpack/core/checks.hpp>
#include <meshpack/field/field_store.hpp>
#include <meshpack/field/team_loop.hpp>

namespace meshpack::detail {

struct ZeroSpans {
  const ValueSpan* spans;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const ValueSpan span = spans[team.league_rank()];
    for_each_index(team, {{}, {span.size, 1, 1}},
                   [&](const Index3& index) { span.values[index[0]] = 0; });
  }
};

std::vector<bool> FieldStore::Stored::allocation() const {
  std::vector<bool> flags;
  flags.reserve(slots.size());
  for (const Slot& slot : slots) flags.push_back(static_cast<bool>(slot));
  return flags;
}

void FieldStore::add(const Stream& stream, const Field& field) {
  const bool sparse = field.has(Property::sparse);
  const std::vector<bool> wanted = sparse && field.is_scratch()
                                       ? (*this)[field.original()].allocation()
                                       : std::vector<bool>(mesh_.blocks(), !sparse);
  const std::string label = fmt::format("fields of {} components", field.components());
  const Box array = field.storage(internal, mesh_.block_shape());
  SlabPool& pool = pools_
                       .try_emplace(pool_key(field), label, array, field.components(),
                                    mesh_.block_shape().ghosts[0])
                       .first->second;
  const int count = static_cast<int>(std::ranges::count(wanted, true)) + sparse;
  mesh_.communicator().agree([&] { reserve_in(stream, pool, count); });

  Stored stored{field,
                &pool,
                {},
                std::vector<int>(sparse ? wanted.size() : 0),
                sparse ? take_slot(pool) : Slot{}};
  for (const bool has_slot : wanted) stored.slots.push_back(has_slot ? take_slot(pool) : Slot{});
  stored_.push_back(std::move(stored));
  zero_taken_slots(stream);
  if (!checks_requested() || !field.has_ghosts(internal)) return;
  stored_.back().watch = std::make_unique<GhostWatch>(stream, field);
  update_watch(stream, stored_.back(), {});
}

void FieldStore::remove(const Field& field) {
  for (const Stored& other : stored_) {
    if (!other.field.is_scratch() || other.field.original() != field) continue;
    throw Error(fmt::format("remove '{}' before '{}', whose scratch field it is",
                            other.field.name(), field.name()));
  }
  const Stored& stored = (*this)[field];
  if (stored.zeros) stored.pool->release(stored.zeros);
  for (auto slot = stored.slots.rbegin(); slot != stored.slots.rend(); ++slot) {
    if (*slot) stored.pool->release(*slot);
  }
  stored_.erase(stored_.begin() + (&stored - stored_.data()));
  ++*revision_;
}

void FieldStore::reserve(const Stream& stream, const std::vector<int>& survivors,
                         const Wanted& wanted) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: reserve storage");
  std::map<std::pair<int, int>, int> growth;  // slots that fall vacant are used again at once
  for (const Stored& stored : stored_) {
    if (!stored.zeros) {
      growth[pool_key(stored.field)] += static_cast<int>(survivors.size()) - mesh_.blocks();
      continue;
    }
    const Field original = stored.field.original();
    int& slots = growth[pool_key(stored.field)];
    for (int block = 0; block < std::ssize(survivors); ++block) slots += wanted(original, block);
    for (const Slot& slot : stored.slots) slots -= !!slot;
  }
  mesh_.communicator().agree([&] {
    for (const auto& [size, slots] : growth) reserve_in(stream, pools_.at(size), slots);
  });
}

void FieldStore::relocate(const Stream& stream, const Mesh& mesh, const std::vector<int>& survivors,
                          const Wanted& wanted) {
  ++*revision_;  // first, so that it also tells of a move that fails half way
  const int blocks = mesh.blocks();
  std::vector<std::pair<SlabPool*, Slot*>> unfilled;
  std::map<const Stored*, std::vector<bool>> watched;  // with the blocks that keep their ghosts
  for (Stored& stored : stored_) {
    if (stored.watch) {
      stored.watch->audit(stream);
      watched[&stored] = mesh == mesh_ ? stored.allocation() : std::vector<bool>();
    }
    const Field original = stored.field.original();
    std::vector<Slot> slots(blocks);
    std::vector<int> missing;
    for (int block = 0; block < blocks; ++block) {
      if (stored.zeros && !wanted(original, block)) continue;
      if (survivors[block] >= 0) std::swap(slots[block], stored.slots[survivors[block]]);
      if (!slots[block]) missing.push_back(block);
    }
    for (const Slot& slot : stored.slots) {
      if (slot) stored.pool->release(slot);
    }
    stored.slots = std::move(slots);
    stored.idle.resize(stored.zeros ? blocks : 0);
    for (const int block : missing) unfilled.emplace_back(stored.pool, &stored.slots[block]);
  }
  for (const auto& [pool, slot] : unfilled) *slot = take_slot(*pool);
  zero_taken_slots(stream);
  mesh_ = mesh;
  for (const auto& [stored, kept] : watched) update_watch(stream, *stored, kept);
}

void FieldStore::reallocate(const Stream& stream, std::map<Field, std::vector<bool>> flags) {
  const Turn turn(mesh_.communicator());
  for (const Stored& stored : stored_) {
    flags.try_emplace(stored.field.original(), stored.allocation());
  }
  const auto wanted = [&](const Field& field, int block) -> bool { return flags.at(field)[block]; };
  std::vector<int> survivors(mesh_.blocks());
  std::iota(survivors.begin(), survivors.end(), 0);
  reserve(stream, survivors, wanted);
  relocate(stream, mesh_, survivors, wanted);
}

std::pair<int, int> FieldStore::pool_key(const Field& field) const {
  return {field.components(), field.storage(internal, mesh_.block_shape()).size()};
}

void FieldStore::reserve_in(const Stream& stream, SlabPool& pool, int slots) const {
  // An operating system may grant more than it has, and kill the process later.
  const std::size_t limit = min(memory_limit_, device_memory_bytes());
  if (pool.reserve(stream, slots, limit - min(limit, bytes_reserved()))) return;
  constexpr double gibibyte = 1 << 30;
  throw Error(fmt::format(
      "out of memory: {} more blocks of field data need {:.3g} GiB, beside the {:.3g} GiB that "
      "fields use on rank {}; use more ranks or fewer cells",
      slots, 1.0 * slots * pool.slot_bytes() / gibibyte, bytes_in_use() / gibibyte,
      mesh_.communicator().rank()));
}

Slot FieldStore::take_slot(SlabPool& pool) {
  constexpr std::size_t values_per_team = 1 << 16;
  const Slot slot = pool.acquire();
  Real* const values = pool.values(slot);
  const std::size_t size = pool.slot_bytes() / sizeof(Real);
  for (std::size_t first = 0; first < size; first += values_per_team) {
    taken_.push_back({values + first, static_cast<int>(std::min(values_per_team, size - first))});
  }
  return slot;
}

// Threads touch the slots first in the order in which they will use them, which places them well
// on a NUMA machine.
void FieldStore::zero_taken_slots(const Stream& stream) {
  if (taken_.empty()) return;
  taken_on_device_.assign(stream, taken_);
  Kokkos::parallel_for("meshpack: zero new blocks",
                       teams<256>(stream, static_cast<int>(taken_.size())),
                       ZeroSpans{taken_on_device_.device()});
  taken_.clear();
}

void FieldStore::update_watch(const Stream& stream, const Stored& stored,
                              const std::vector<bool>& kept) const {
  std::vector<GhostWatch::Storage> storage;
  for (int block = 0; block < mesh_.blocks(); ++block) {
    if (const Slot& slot = stored.slots[block])
      storage.push_back({stored.pool->values(slot), block, kept.empty() || !kept[block]});
  }
  stored.watch->follow(stream, mesh_, storage);
}

FieldStore::Stored& FieldStore::operator[](const Field& field) {
  const auto found = std::ranges::find(stored_, field, &Stored::field);
  if (found != stored_.end()) return *found;
  throw Error(fmt::format("field '{}' has no storage here; pass it to Fields::add", field.name()));
}

std::size_t FieldStore::bytes_in_use() const {
  std::size_t total = 0;
  for (const auto& [size, pool] : pools_) total += pool.bytes_in_use();
  return total;
}

std::size_t FieldStore::bytes_reserved() const {
  std::size_t total = 0;
  for (const auto& [size, pool] : pools_) total += pool.bytes_reserved();
  return total;
}

}  // namespace meshpack::detail
