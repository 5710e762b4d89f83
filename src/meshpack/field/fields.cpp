#include <algorithm>
#include <map>
#include <optional>

#include <fmt/core.h>

#include <meshpack/field/fields.hpp>
#include <meshpack/field/loops.hpp>
#include <meshpack/field/pack_table.hpp>
#include <meshpack/field/slab_pool.hpp>

namespace meshpack {
namespace detail {

struct ZeroCell {
  Pack pack;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    for (int variable = 0; variable < pack.variables(); ++variable) pack(cell, variable) = 0;
  }
};

}  // namespace detail

struct Fields::State {
  struct Stored {
    Field field;
    detail::SlabPool* pool;
    std::vector<detail::Slot> slots;  // one for each block, in curve order
  };

  Mesh mesh;
  PackPolicy policy;
  std::shared_ptr<std::uint64_t> revision = std::make_shared<std::uint64_t>(0);
  std::map<int, detail::SlabPool> pools;  // by the count of components
  std::vector<Stored> stored;
  detail::Table<BlockGeometry> geometry{"block geometry"};
  std::map<std::vector<Field>, detail::PackTable<Pack::Block, Pack>> packs;
  std::map<std::pair<Field, Reach>, detail::PackTable<NeighborhoodPack::Entry, NeighborhoodPack>> neighborhoods;

  const Stored& storage_of(const Field& field) const {
    for (const Stored& candidate : stored) {
      if (candidate.field == field) return candidate;
    }
    throw Error(fmt::format("field '{}' has no storage here; pass it to Fields::add", field.name()));
  }
};

Fields::Fields(const Mesh& mesh, PackPolicy policy) : state_(new State{mesh, policy}) {}

Fields::~Fields() { ++*state_->revision; }

Field Fields::add(const Stream& stream, const Field& field) {
  for (const Field& other : all()) {
    if (other.name() != field.name()) continue;
    throw Error(fmt::format("there is already a field named '{}'", field.name()));
  }
  const std::string label = fmt::format("fields of {} components", field.components());
  detail::SlabPool& pool =
      state_->pools.try_emplace(field.components(), label, mesh().block_shape(), field.components()).first->second;
  std::vector<detail::Slot> slots;
  try {
    mesh().communicator().agree([&] { slots = pool.acquire(stream, mesh().blocks()); });
  } catch (const Error&) {
    for (const detail::Slot& slot : slots) pool.release(slot);
    throw;
  }
  state_->stored.push_back({field, &pool, std::move(slots)});

  // The loop that will use the data also touches it first, which places it on a NUMA machine.
  const Pack data = pack(stream, field);
  for_each_cell(stream, "meshpack: zero a field", data, data.shape().padded(), detail::ZeroCell{data});
  return field;
}

Field Fields::add(const Stream& stream, std::string name, FieldProperties properties) {
  return add(stream, Field(std::move(name), std::move(properties)));
}

void Fields::remove(const Field& field) {
  const State::Stored& storage = state_->storage_of(field);
  std::for_each(storage.slots.rbegin(), storage.slots.rend(),
                [&](const detail::Slot& slot) { storage.pool->release(slot); });
  std::erase_if(state_->stored, [&](const State::Stored& other) { return other.field == field; });
  std::erase_if(state_->packs, [&](const auto& entry) { return std::ranges::count(entry.first, field) > 0; });
  std::erase_if(state_->neighborhoods, [&](const auto& entry) { return entry.first.first == field; });
  ++*state_->revision;
}

std::vector<Field> Fields::all() const {
  std::vector<Field> fields;
  fields.reserve(state_->stored.size());
  for (const State::Stored& storage : state_->stored) fields.push_back(storage.field);
  return fields;
}

Field Fields::find(const std::string& name) const {
  for (const State::Stored& storage : state_->stored) {
    if (storage.field.name() == name) return storage.field;
  }
  std::string names;
  for (const Field& field : all()) names += (names.empty() ? "" : ", ") + field.name();
  throw Error(fmt::format("there is no field named '{}'; the fields are: {}", name, names));
}

Pack Fields::pack(const Stream& stream, const FieldSelector& selector) {
  return pack(stream, std::initializer_list<FieldSelector>{selector});
}

Pack Fields::pack(const Stream& stream, std::initializer_list<FieldSelector> selectors) {
  std::vector<Field> chosen;
  for (const FieldSelector& selector : selectors) {
    if (const auto* field = std::get_if<Field>(&selector)) {
      chosen.push_back(*field);
    } else if (const auto* name = std::get_if<std::string>(&selector)) {
      chosen.push_back(find(*name));
    } else {
      for (const State::Stored& storage : state_->stored) {
        if (storage.field.has(std::get<Property>(selector))) chosen.push_back(storage.field);
      }
    }
  }
  return pack(stream, chosen);
}

Pack Fields::pack(const Stream& stream, std::span<const Field> fields) {
  std::vector<Field> distinct;
  for (const Field& field : fields) {
    if (std::ranges::count(distinct, field) == 0) distinct.push_back(field);
  }
  auto& table = state_->packs.try_emplace(distinct, "pack", state_->policy).first->second;
  Pack& handle = table.handle;
  if (handle.current()) {
    table.make_visible(stream);
    return handle;
  }

  std::vector<std::pair<const State::Stored*, int>> variables;
  for (const Field& field : distinct) {
    for (int n = 0; n < field.components(); ++n) variables.emplace_back(&state_->storage_of(field), n);
  }
  const int blocks = mesh().blocks();
  if (state_->geometry.size() == 0) {
    state_->geometry.build(stream, blocks, [&](int block) { return mesh().geometry(mesh().first_id() + block); });
  }
  state_->geometry.make_visible(stream);

  handle.variables_ = static_cast<int>(variables.size());
  handle.table_ = table.rebuild(stream, blocks, handle.variables_, [&](std::size_t block, std::size_t variable) {
    const auto& [storage, component] = variables[variable];
    return storage->pool->component(storage->slots[block], component);
  });
  handle.geometry_ = state_->geometry.device();
  handle.blocks_ = blocks;
  handle.shape_ = mesh().block_shape();
  handle.strides_ = handle.shape_.strides();
  handle.lease_ = detail::PackLease({mesh(), distinct, state_->revision, revision()});
  return handle;
}

NeighborhoodPack Fields::neighborhood(const Stream& stream, const Field& field, Reach reach) {
  const Pack own = pack(stream, field);
  auto& table = state_->neighborhoods.try_emplace({field, reach}, "neighborhood", state_->policy).first->second;
  NeighborhoodPack& handle = table.handle;
  if (handle.pack_.current()) {
    table.make_visible(stream);
    return handle;
  }

  const State::Stored& storage = state_->storage_of(field);
  const BlockShape shape = own.shape();
  const int first_id = mesh().first_id();
  const auto entry = [&](int block, int n) -> NeighborhoodPack::Entry {
    const Index3 direction = detail::all_directions()[n];
    Index3 start = shape.region(direction).lower;
    if (direction != Index3{}) {
      if (!detail::reaches(reach, shape, direction)) return {};
      const std::optional<int> neighbor = mesh().tree().neighbor(first_id + block, direction);
      if (neighbor && mesh().owns(*neighbor)) {
        block = *neighbor - first_id;
        for (int axis = 0; axis < 3; ++axis) start[axis] -= direction[axis] * shape.cells[axis];
      }
    }
    return storage.pool->row_from(storage.slots[block], start);
  };
  handle.table_ = table.rebuild(stream, own.blocks(), NeighborhoodPack::directions, entry);
  handle.component_stride_ = shape.padded().size();
  handle.reach_ = reach;
  handle.pack_ = own;
  return handle;
}

Pack::Block Fields::view(const Field& field, int block, int component) const {
  const State::Stored& storage = state_->storage_of(field);
  if (block < 0 || block >= mesh().blocks() || component < 0 || component >= field.components()) {
    throw Error(fmt::format("field '{}' has no component {} on block {} of this rank", field.name(), component, block));
  }
  return storage.pool->component(storage.slots[block], component);
}

const Mesh& Fields::mesh() const { return state_->mesh; }

std::uint64_t Fields::revision() const { return *state_->revision; }

std::size_t Fields::bytes() const {
  std::size_t total = 0;
  for (const auto& [components, pool] : state_->pools) total += pool.bytes();
  return total;
}

}  // namespace meshpack
