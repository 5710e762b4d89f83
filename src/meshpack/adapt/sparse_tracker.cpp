#include <algorithm>

#include <meshpack/adapt/sparse_tracker.hpp>
#include <meshpack/exchange/boundary.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/field/field_store.hpp>
#include <meshpack/field/team_loop.hpp>
#include <meshpack/mesh/poles.hpp>

namespace meshpack {
namespace detail {

/// A mask is a set of directions.
struct SurveyValues {
  Pack pack;
  const Real* thresholds;
  int margin;
  std::uint32_t* masks;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int block = team.league_rank() / pack.variables();
    const int variable = team.league_rank() % pack.variables();
    if (!pack.allocated(block, variable)) return;
    const Box interior = pack.shape().interior();
    std::uint32_t mask = 0;
    for_each_index<Iterations::ordered>(team, interior, [&](const Index3& index) {
      if (Kokkos::abs(pack(Cell{block, index}, variable)) <= thresholds[variable]) return;
      std::uint32_t near = direction_bit({});
      for (int axis = 0, shift = 1; axis < 3; ++axis, shift *= 3) {
        near |= (index[axis] < interior.lower[axis] + margin ? near >> shift : 0) |
                (index[axis] >= interior.upper[axis] - margin ? near << shift : 0);
      }
      mask |= near;
    });
    if (mask != 0) Kokkos::atomic_or(masks + team.league_rank(), mask);
  }
};

}  // namespace detail

namespace {

using detail::Supplier;

std::vector<Supplier> suppliers_of(const Mesh& mesh, int id,
                                   const std::vector<Index3>& directions) {
  std::vector<Supplier> suppliers{{id, detail::direction_bit({})}};
  const detail::Topology::Neighbors block = mesh.topology(detail::internal).around(id);
  const BlockKey& own = block.key;
  for (const Index3& direction : directions) {
    block.for_each(direction, [&](int other, const BlockKey& key) {
      // A coarser block that lies off an edge or a corner may share a whole face with this one.
      Index3 back = -direction;
      for (int axis = 0; axis < 3 && key.level < own.level; ++axis) {
        back[axis] = static_cast<int>(own.parent().position[axis] - key.position[axis]);
      }
      suppliers.push_back({other, detail::direction_bit(back)});
    });
  }
  return suppliers;
}

bool touches_a_users_boundary(const Mesh& mesh, int id) {
  for (int end = 0; end < 6; ++end) {
    const std::string& name = mesh.spec().boundaries[end / 2][end % 2];
    if (!mesh.spec().active(end / 2) || name == "periodic" || name == "outflow" ||
        name == "reflecting" || detail::extrapolation_degree(name) > 0 ||
        (name == "polar" && mesh.spec().coordinates != Coordinates::cartesian))
      continue;
    if (mesh.topology(detail::internal).around(id).face(end / 2, end % 2 == 1) ==
        detail::Contact::outside)
      return true;
  }
  return false;
}

}  // namespace

SparseTracker::SparseTracker(Fields& fields, int margin) : fields_(fields), margin_(margin) {
  const BlockShape& shape = fields.mesh().block_shape();
  for (int axis = 0; axis < 3; ++axis) {
    if (margin >= 1 && (!shape.active(axis) || margin <= shape.cells[axis])) continue;
    throw Error("a SparseTracker's margin must be from one cell to the thickness of a block");
  }
}

std::vector<std::uint32_t> SparseTracker::survey(const Stream& stream, const Pack& pack) {
  const std::size_t count = std::size_t{1} * pack.blocks() * pack.variables();
  detail::grow_to(stream, thresholds_, "sparse thresholds", pack.variables());
  detail::grow_to(stream, thresholds_on_host_, "sparse thresholds on the host", pack.variables());
  detail::grow_to(stream, masks_, "sparse masks", count);
  detail::grow_to(stream, masks_on_host_, "sparse masks on the host", count);
  for (const Field& field : pack.fields()) {
    std::fill_n(&thresholds_on_host_(pack.variable(field)), field.components(),
                field.properties().sparse->threshold);
  }
  std::fill_n(masks_on_host_.data(), count, 0);
  detail::copy_bytes(stream, thresholds_.data(), thresholds_on_host_.data(),
                     pack.variables() * sizeof(Real));
  detail::copy_bytes(stream, masks_.data(), masks_on_host_.data(), count * sizeof(std::uint32_t));
  if (count > 0) {
    Kokkos::parallel_for("meshpack: survey sparse fields",
                         detail::teams<128>(stream, static_cast<int>(count)),
                         detail::SurveyValues{pack, thresholds_.data(), margin_, masks_.data()});
  }
  detail::copy_bytes(stream, masks_on_host_.data(), masks_.data(), count * sizeof(std::uint32_t));
  stream.wait();
  return pack.mesh().communicator().all_gather<std::uint32_t>({masks_on_host_.data(), count});
}

void SparseTracker::find_suppliers(const Mesh& mesh) {
  const std::vector<Index3> directions = detail::directions_within(Reach::all, mesh.block_shape());
  suppliers_.clear();
  fed_.clear();
  for (int id = mesh.first_id(); mesh.owns(id); ++id) {
    suppliers_.push_back(suppliers_of(mesh, id, directions));
    fed_.push_back(touches_a_users_boundary(mesh, id));
  }
  for (const detail::Ring& ring : detail::rings_of(mesh)) {  // whose blocks all meet in the axis
    const auto normal = static_cast<Axis>(detail::PoleAxes(mesh.spec()).normal);
    for (const int id : ring.ids) {
      if (!mesh.owns(id)) continue;
      for (const int other : ring.ids)
        suppliers_[id - mesh.first_id()].push_back(
            {other, detail::direction_bit((ring.upper ? 1 : -1) * normal)});
    }
  }
  surveyed_ = mesh;
}

bool SparseTracker::update(const Stream& stream) {
  const Pack pack = fields_.pack(stream, Property::sparse);
  if (pack.variables() == 0) return false;
  const std::vector<std::uint32_t> masks = survey(stream, pack);

  const Mesh mesh = fields_.mesh();
  if (surveyed_ != mesh) find_suppliers(mesh);

  std::map<Field, std::vector<bool>> flags;
  std::map<Field, std::vector<int>> idleness;  // which counts only if memory does not run out
  std::int64_t changes = 0;
  for (const Field& field : pack.fields()) {
    const detail::FieldStore::Stored& stored = fields_.store(detail::internal)[field];
    const std::uint32_t* const own_masks = masks.data() + pack.variable(field);
    const auto supplies = [&](const Supplier& supplier) {
      const std::span components(own_masks + std::size_t{1} * supplier.id * pack.variables(),
                                 field.components());
      return std::ranges::any_of(components,
                                 [&](std::uint32_t mask) { return (mask & supplier.bit) != 0; });
    };
    std::vector<bool>& wanted = flags[field] = stored.allocation();
    std::vector<int>& idle = idleness[field] = stored.idle;
    for (int block = 0; block < mesh.blocks(); ++block) {
      const bool needed = fed_[block] || std::ranges::any_of(suppliers_[block], supplies);
      const bool had = wanted[block];
      idle[block] = needed || !had ? 0 : idle[block] + 1;
      wanted[block] = needed || (had && idle[block] < field.properties().sparse->patience);
      changes += wanted[block] != had;
    }
  }
  detail::FieldStore& store = fields_.store(detail::internal);
  const bool changed = mesh.communicator().all_reduce(changes, Reduction::sum) != 0;
  if (changed) store.reallocate(stream, std::move(flags));
  for (auto& [field, idle] : idleness) store[field].idle = std::move(idle);
  return changed;
}

}  // namespace meshpack
