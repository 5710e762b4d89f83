#include <algorithm>
#include <map>
#include <optional>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/comm/turn.hpp>
#include <meshpack/field/block_field_store.hpp>
#include <meshpack/field/field_store.hpp>
#include <meshpack/field/fields.hpp>
#include <meshpack/field/pack_table.hpp>

namespace meshpack {

namespace {
using Stored = detail::FieldStore::Stored;
}

struct Fields::State {
  detail::FieldStore store;
  PackPolicy policy;
  detail::GeometryTable geometry;
  std::map<Reach, detail::NeighborTable> neighbors;
  std::map<std::vector<Field>, detail::PackTable> packs;
  std::map<std::pair<Field, Reach>, detail::NeighborhoodTable> neighborhoods;
  detail::BlockFieldStore block_store;

  void require_new_name(const std::string& name) const {
    const auto has_name = [&](const auto& stored) { return stored.field.name() == name; };
    if (std::ranges::any_of(store.all(), has_name) ||
        std::ranges::any_of(block_store.all(), has_name))
      throw Error(fmt::format("there is already a field named '{}'", name));
  }
};

Fields::Fields(const Mesh& mesh, PackPolicy policy)
    : state_(new State{detail::FieldStore(mesh), policy}) {}

Fields::~Fields() = default;

Field Fields::add(const Stream& stream, const Field& field) {
  const detail::Turn turn(mesh().communicator());
  state_->require_new_name(field.name());
  state_->store.add(stream, field);
  return field;
}

Field Fields::add(const Stream& stream, std::string name, FieldProperties properties) {
  return add(stream, Field(std::move(name), std::move(properties)));
}

void Fields::remove(const Field& field) {
  state_->store.remove(field);
  std::erase_if(state_->packs,
                [&](const auto& entry) { return std::ranges::count(entry.first, field) > 0; });
  std::erase_if(state_->neighborhoods,
                [&](const auto& entry) { return entry.first.first == field; });
}

void Fields::set_allocation(const Stream& stream, const Field& field,
                            const std::vector<bool>& wanted) {
  std::int64_t changes = 0;
  mesh().communicator().agree([&] {
    if (!field.has(Property::sparse) || field.is_scratch() ||
        std::ssize(wanted) != mesh().blocks()) {
      throw Error(
          fmt::format("to set its allocation, field '{}' must be sparse, not be scratch, and "
                      "get one flag for each of this rank's blocks",
                      field.name()));
    }
    for (int block = 0; block < mesh().blocks(); ++block)
      changes += wanted[block] != allocated(field, block);
  });
  if (mesh().communicator().all_reduce(changes, Reduction::sum) == 0) return;
  state_->store.reallocate(stream, {{field, wanted}});
}

bool Fields::allocated(const Field& field, int block) const {
  return view(field, block).data() != nullptr;
}

BlockSet Fields::allocated(const Field& field) const {
  const Stored& stored = state_->store[field];
  return {mesh(), [&](int block) { return static_cast<bool>(stored.slots[block]); }};
}

std::vector<Field> Fields::all() const {
  std::vector<Field> fields;
  fields.reserve(state_->store.all().size());
  for (const Stored& stored : state_->store.all()) {
    if (stored.field.has_ghosts(detail::internal)) fields.push_back(stored.field);
  }
  return fields;
}

Field Fields::find(const std::string& name) const {
  for (const Stored& stored : state_->store.all()) {
    if (stored.field.name() == name && stored.field.has_ghosts(detail::internal))
      return stored.field;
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
      for (const Field& candidate : all()) {
        if (candidate.has(std::get<Property>(selector)) && !candidate.is_scratch() &&
            !candidate.staggered())
          chosen.push_back(candidate);
      }
    }
  }
  return pack(stream, chosen);
}

Pack Fields::pack(const Stream& stream, std::span<const Field> fields) {
  std::vector<Field> distinct;
  for (const Field& field : fields) {
    if (field.centering() != fields.front().centering()) {
      throw Error(fmt::format("'{}' and '{}' differ in centring, and so need a pack each",
                              fields.front().name(), field.name()));
    }
    if (std::ranges::count(distinct, field) == 0) distinct.push_back(field);
  }
  auto& table = state_->packs[distinct];
  Pack& handle = table.handle;
  if (handle.current()) {
    table.make_visible(stream);
    return handle;
  }

  std::vector<std::pair<const Stored*, int>> variables;
  const Kokkos::Profiling::ScopedRegion region("meshpack: build a pack");
  for (const Field& field : distinct) {
    for (int n = 0; n < field.components(); ++n) variables.emplace_back(&state_->store[field], n);
  }
  const Box storage = distinct.empty()
                          ? mesh().block_shape().padded()
                          : distinct.front().storage(detail::internal, mesh().block_shape());
  const Index3 extent = storage.extent();
  handle.strides_ = {1, extent[0], extent[0] * extent[1]};
  handle.geometry_ = state_->geometry.of(stream, mesh());
  handle.blocks_ = mesh().blocks();
  handle.variables_ = static_cast<int>(variables.size());
  handle.table_ = table.rebuild(stream, state_->store, distinct, state_->policy);
  handle.shape_ = mesh().block_shape();
  handle.centering_ = distinct.empty() ? Centering::cell : distinct.front().centering();
  std::vector<const detail::GhostWatch*> watches;
  std::vector<detail::VariableRecord> records;
  for (const auto& [stored, component] : variables) {
    if (!stored->watch) continue;
    if (component == 0) watches.push_back(stored->watch.get());
    records.push_back({stored->watch->name(), component, stored->watch->fluxes_shared(),
                       handle.table_, handle.variables_, handle.blocks_, mesh().first_id(),
                       extent});
  }
  if (std::ssize(records) == handle.variables_) table.records.assign(stream, records);
  handle.records_ = table.records.device();
  handle.lease_ = detail::PackLease(
      {mesh(), distinct, this, state_->store.revision(), revision(), std::move(watches)});
  return handle;
}

NeighborhoodPack Fields::neighborhood(const Stream& stream, const Field& field, Reach reach) {
  if (field.staggered())
    throw Error(
        fmt::format("'{}' is not a cell field, so it has no neighbourhood pack", field.name()));
  const Pack own = pack(stream, field);
  auto& table = state_->neighborhoods[{field, reach}];
  NeighborhoodPack& handle = table.handle;
  if (handle.pack_.current()) {
    table.make_visible(stream);
    return handle;
  }

  const BlockShape shape = own.shape();
  const Kokkos::Profiling::ScopedRegion region("meshpack: build a neighborhood");
  std::vector<Index3> directions(
      NeighborhoodPack::columns(reach));  // unused ones stay the block's own
  for (const Index3& direction : detail::directions_within(reach, shape)) {
    int column = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (direction[axis] != 0)
        column += NeighborhoodPack::column(reach, axis, direction[axis] > 0);
    }
    directions[column] = direction;
  }
  handle.table_ = table.rebuild(stream, state_->store[field], state_->packs.at({field}), directions,
                                state_->neighbors[reach]);
  handle.component_stride_ = shape.padded().size();
  handle.reach_ = reach;
  handle.pack_ = own;
  return handle;
}

Pack::Block Fields::view(const Field& field, int block, int component) const {
  const Stored& stored = state_->store[field];
  if (block < 0 || block >= mesh().blocks() || component < 0 || component >= field.components()) {
    throw Error(fmt::format("field '{}' has no component {} on block {} of this rank", field.name(),
                            component, block));
  }
  return stored.slots[block] ? stored.pool->component(stored.slots[block], component)
                             : Pack::Block();
}

BlockField Fields::add(const Stream& stream, const BlockField& field) {
  const detail::Turn turn(mesh().communicator());
  state_->require_new_name(field.name());
  state_->block_store.add(stream, field, mesh());
  return field;
}

std::vector<BlockField> Fields::block_fields() const {
  std::vector<BlockField> fields;
  fields.reserve(state_->block_store.all().size());
  for (const auto& stored : state_->block_store.all()) fields.push_back(stored.field);
  return fields;
}

// Every upload has been waited for, so the stream needs no order.
BlockPack Fields::pack(const Stream&, const BlockField& field) {
  const auto& stored = state_->block_store.on(mesh(), field);
  BlockPack handle;
  handle.values_ = stored.values.data();
  handle.blocks_ = mesh().blocks();
  handle.components_ = field.components();
  handle.name_ = stored.name_for_checks.get();
  handle.lease_ = detail::PackLease(
      {mesh(), {field.declaration(detail::internal)}, this, state_->store.revision(), revision()});
  return handle;
}

std::vector<Real> Fields::values(const Stream& stream, const BlockField& field) const {
  std::vector<Real> on_host(std::size_t{1} * mesh().blocks() * field.components());
  detail::copy_bytes(stream, on_host.data(), state_->block_store.on(mesh(), field).values.data(),
                     on_host.size() * sizeof(Real));
  stream.wait();
  return on_host;
}

void Fields::set_values(const Stream& stream, const BlockField& field,
                        std::span<const Real> values) {
  if (values.size() != std::size_t{1} * mesh().blocks() * field.components()) {
    throw Error(
        fmt::format("block field '{}' takes {} values for each of this rank's {} blocks, and was "
                    "given {} in all",
                    field.name(), field.components(), mesh().blocks(), values.size()));
  }
  detail::copy_bytes(stream, state_->block_store.on(mesh(), field).values.data(), values.data(),
                     values.size_bytes());
  stream.wait();
}

const Mesh& Fields::mesh() const { return state_->store.mesh(); }

std::uint64_t Fields::revision() const { return *state_->store.revision(); }

std::size_t Fields::bytes_in_use() const { return state_->store.bytes_in_use(); }

std::size_t Fields::bytes_reserved() const { return state_->store.bytes_reserved(); }

void Fields::set_memory_limit(std::size_t bytes) { state_->store.set_memory_limit(bytes); }

const BlockGeometry* Fields::geometry(detail::Internal, const Stream& stream) {
  return state_->geometry.of(stream, mesh());
}

detail::FieldStore& Fields::store(detail::Internal) { return state_->store; }

detail::BlockFieldStore& Fields::block_store(detail::Internal) { return state_->block_store; }

}  // namespace meshpack
