#include <meshpack/mesh/mesh.hpp>
#include <meshpack/mesh/refinement.hpp>

namespace meshpack {
namespace {

Real cells_across(const MeshSpec& spec, int axis, int level) {
  return static_cast<Real>(std::int64_t{spec.cells[axis]} << (spec.active(axis) ? level : 0));
}

BlockGeometry geometry_at_corner(const MeshSpec& spec, int level) {
  BlockGeometry result{.level = level, .coordinates = spec.coordinates};
  if (!spec.uniform()) {
    constexpr Real none = std::numeric_limits<Real>::quiet_NaN();
    result.spacing = result.inverse_spacing = result.middle =
        result.first_face = {none, none, none};
    for (int axis = 0; axis < 3; ++axis) result.tables.rows[axis] = detail::table_rows(spec, axis);
    return result;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const Real cells = cells_across(spec, axis, level);
    const Real length = spec.upper[axis] - spec.lower[axis];
    result.spacing[axis] = length / cells;
    result.inverse_spacing[axis] = cells / length;
    result.middle[axis] = spec.lower[axis] + length / 2;
    result.first_face[axis] = -cells / 2;
  }
  return result;
}

}  // namespace

template <class... History>
Mesh::Data::Data(Communicator its_ranks, MeshSpec its_spec, detail::BlockTree its_tree,
                 detail::Partition its_partition, const History&... history)
    : ranks(std::move(its_ranks)),
      spec(std::move(its_spec)),
      shape(spec.block_shape()),
      tree(std::move(its_tree)),
      partition(std::move(its_partition)),
      first_id(partition.first(ranks.rank())),
      blocks(partition.count(ranks.rank())),
      topology(tree, first_id, blocks, history...) {
  for (int level = 0; level <= tree.finest_level(); ++level)
    corners.push_back(geometry_at_corner(spec, level));
}

Mesh::Mesh(const Communicator& ranks, const MeshSpec& spec) {
  spec.validate();
  detail::BlockTree tree = detail::initial_tree(spec);
  detail::Partition partition(tree.size(), ranks.size());
  data_ = std::make_shared<Data>(ranks, spec, std::move(tree), std::move(partition));
}

Mesh::Mesh(const Mesh& earlier, detail::BlockTree tree, detail::Partition partition) {
  auto data = std::make_shared<Data>(earlier.communicator(), earlier.spec(), std::move(tree),
                                     std::move(partition));
  data->tables.inherit(earlier.data_->tables);
  data_ = std::move(data);
}

Mesh::Mesh(const Mesh& earlier, const detail::TreeChange& change, detail::Partition partition) {
  auto data = std::make_shared<Data>(earlier.communicator(), earlier.spec(), change.tree(),
                                     std::move(partition), earlier.data_->topology, change);
  data->tables.inherit(earlier.data_->tables);
  data->patched_from = earlier.data_;
  data_ = std::move(data);
}

std::int64_t Mesh::total_cells() const {
  return std::int64_t{total_blocks()} * block_shape().interior().size();
}

Real Mesh::least_spacing() const {
  const Vec<3> widths = spacing(finest_level());
  Real least = std::numeric_limits<Real>::max();
  for (int axis = 0; axis < 3; ++axis) {
    if (spec().active(axis)) least = min(least, widths[axis]);
  }
  return least;
}

bool Mesh::has_blocks_of(detail::Internal, const Mesh& other) const {
  return *this == other || data_->tree.same_blocks(other.data_->tree);
}

detail::BitString Mesh::gather(detail::Internal, const detail::BitString& own) const {
  if (communicator().size() == 1) return own;
  using Bits = detail::BitString;
  const std::vector<Bits::Word> words = communicator().all_gather(own.words());
  const detail::Partition& runs = data_->partition;
  Bits all(total_blocks());
  const Bits::Word* next = words.data();
  for (int rank = 0; rank < runs.ranks(); ++rank) {
    all.include(runs.first(rank), next, 0, runs.count(rank));
    next += runs.count(rank) / Bits::word_bits + 1;
  }
  return all;
}

Vec<3> Mesh::spacing(int level) const {
  if (!spec().uniform())
    throw Error("a curved or stretched mesh has no one spacing; ask a block's geometry for widths");
  return geometry_at_corner(spec(), level).spacing;
}

BlockGeometry Mesh::geometry(int id) const {
  const detail::Topology::Neighbors block = data_->topology.around(id);
  BlockGeometry result = detail::geometry_at(data_->corners[block.key.level], block_shape(), id,
                                             block.key.position, block.finer_faces());
  for (int axis = 0; axis < 3 && !result.uniform(); ++axis)
    result.tables.values[axis] = table(detail::internal, axis, block.key).data();
  return result;
}

}  // namespace meshpack
