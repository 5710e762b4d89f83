#include <algorithm>

#include <meshpack/mesh/mesh.hpp>
#include <meshpack/mesh/refinement.hpp>

namespace meshpack {
namespace {

Real cells_across(const MeshSpec& spec, int axis, int level) {
  return static_cast<Real>(std::int64_t{spec.cells[axis]} << (spec.active(axis) ? level : 0));
}

}  // namespace

Mesh::Data::Data(Communicator its_ranks, MeshSpec its_spec, detail::BlockTree its_tree,
                 detail::Partition its_partition)
    : ranks(std::move(its_ranks)),
      spec(std::move(its_spec)),
      shape(spec.block_shape()),
      tree(std::move(its_tree)),
      partition(std::move(its_partition)) {
  tree.remember_faces(partition.first(ranks.rank()), partition.count(ranks.rank()));
}

Mesh::Mesh(const Communicator& ranks, const MeshSpec& spec) {
  spec.validate();
  detail::BlockTree tree = detail::initial_tree(spec);
  detail::Partition partition(tree.size(), ranks.size());
  data_ = std::make_shared<Data>(ranks, spec, std::move(tree), std::move(partition));
}

Mesh::Mesh(const Mesh& earlier, detail::BlockTree tree, detail::Partition partition)
    : data_(std::make_shared<Data>(earlier.communicator(), earlier.spec(), std::move(tree),
                                   std::move(partition))) {}

std::int64_t Mesh::total_cells() const {
  return std::int64_t{total_blocks()} * block_shape().interior().size();
}

bool Mesh::has_blocks_of(detail::Internal, const Mesh& other) const {
  return *this == other || std::ranges::equal(data_->tree.keys(), other.data_->tree.keys());
}

Vec<3> Mesh::spacing(int level) const {
  Vec<3> widths;
  for (int axis = 0; axis < 3; ++axis)
    widths[axis] = (spec().upper[axis] - spec().lower[axis]) / cells_across(spec(), axis, level);
  return widths;
}

BlockGeometry Mesh::geometry(int id) const {
  const MeshSpec& domain = spec();
  const BlockShape shape = block_shape();
  const BlockKey& place = key(id);
  BlockGeometry result{.spacing = spacing(place.level), .id = id, .level = place.level};
  for (int axis = 0; axis < 3; ++axis) {
    const Real cells = cells_across(domain, axis, place.level);
    const Real length = domain.upper[axis] - domain.lower[axis];
    const std::int64_t first = place.position[axis] * shape.cells[axis] - shape.ghosts[axis];
    result.inverse_spacing[axis] = cells / length;
    result.middle[axis] = domain.lower[axis] + length / 2;
    result.first_face[axis] = static_cast<Real>(first) - cells / 2;
    for (int upper = 0; upper < 2; ++upper) {
      result.finer_faces |= (data_->tree.face(id, axis, upper) == detail::BlockTree::finer)
                            << (2 * axis + upper);
    }
  }
  return result;
}

}  // namespace meshpack
