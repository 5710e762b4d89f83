#include <meshpack/mesh/mesh.hpp>
#include <meshpack/mesh/refinement.hpp>

namespace meshpack {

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

BlockGeometry Mesh::geometry(int id) const {
  const MeshSpec& domain = spec();
  const BlockShape shape = block_shape();
  const BlockKey& place = key(id);
  BlockGeometry result{.id = id, .level = place.level};
  for (int axis = 0; axis < 3; ++axis) {
    const auto cells = static_cast<Real>(std::int64_t{domain.cells[axis]}
                                         << (domain.active(axis) ? place.level : 0));
    const Real length = domain.upper[axis] - domain.lower[axis];
    const std::int64_t first = place.position[axis] * shape.cells[axis] - shape.ghosts[axis];
    result.spacing[axis] = length / cells;
    result.inverse_spacing[axis] = cells / length;
    result.middle[axis] = domain.lower[axis] + length / 2;
    result.first_face[axis] = static_cast<Real>(first) - cells / 2;
    for (int upper = 0; upper < 2; ++upper) {
      result.finer_faces |= (tree().face(id, axis, upper) == detail::BlockTree::finer)
                            << (2 * axis + upper);
    }
  }
  return result;
}

}  // namespace meshpack
