#include <cmath>

#include <meshpack/particle/locator.hpp>

namespace meshpack::detail {
namespace {

End end_named(const std::string& name) {
  if (name == "polar") return End::polar;
  return name == "periodic" ? End::periodic : name == "reflecting" ? End::reflecting : End::open;
}

/// The lower end of the block at a position along an axis, as the tables of the mesh have it.
Real block_start(const MeshSpec& spec, int axis, int level, std::int64_t position) {
  const double share = static_cast<double>(position) / std::ldexp(spec.root_blocks()[axis], level);
  return static_cast<Real>(spec.position(axis, share));
}

/// The members of a Locator that have these names.
struct FlatTree {
  std::vector<int> nodes;
  std::vector<Real> cuts;
};

FlatTree flat_tree_of(const Mesh& mesh) {
  const MeshSpec& spec = mesh.spec();
  const Index3 roots = spec.root_blocks();
  const bool has_cuts = !spec.uniform();
  std::vector<int> nodes(Box{{}, roots}.size());
  std::vector<Real> cuts;
  for (int axis = 0; axis < 3 && has_cuts; ++axis) {
    for (int root = 0; root < roots[axis]; ++root) cuts.push_back(block_start(spec, axis, 0, root));
  }
  int id = 0;
  mesh.tree(internal).walk(0, mesh.total_blocks(), [&](const BlockKey& key) {
    const auto& [level, position] = key;
    std::int64_t node = 0;
    for (int axis = 2; axis >= 0; --axis) node = node * roots[axis] + (position[axis] >> level);
    for (int bit = level - 1; bit >= 0; --bit) {
      if (nodes[node] >= 0) {
        nodes[node] = ~static_cast<int>(nodes.size());
        nodes.resize(nodes.size() + 8);
        for (int axis = 0; axis < 3 && has_cuts; ++axis)
          cuts.push_back(block_start(spec, axis, level - bit, position[axis] >> bit | 1));
      }
      node = ~nodes[node];
      for (int axis = 0; axis < 3; ++axis) node += (position[axis] >> bit & 1) << axis;
    }
    nodes[node] = id++;
  });
  return {std::move(nodes), std::move(cuts)};
}

}  // namespace

Vec<3, DomainAxis> domain_axes(const MeshSpec& spec) {
  Vec<3, DomainAxis> axes{};
  for (int axis = 0; axis < 3; ++axis) {
    axes[axis] = {spec.lower[axis], spec.upper[axis], end_named(spec.boundaries[axis][0]),
                  end_named(spec.boundaries[axis][1]), spec.active(axis)};
  }
  return axes;
}

Locator LocatorTables::locator(const Stream& stream, Fields& fields) {
  const Mesh& mesh = fields.mesh();
  const MeshSpec& spec = mesh.spec();
  const bool uniform = spec.uniform();
  const int ranks = mesh.communicator().size();
  if (mesh_ == mesh) {
    table_.make_visible(stream);
    if (!uniform) cuts_.make_visible(stream);
  } else {
    auto [entries, cuts] = flat_tree_of(mesh);
    for (int rank = 1; rank <= ranks; ++rank)
      entries.push_back(mesh.partition(internal).first(rank) - 1);
    table_.assign(stream, entries);
    if (!uniform) cuts_.assign(stream, cuts);
    mesh_ = mesh;
  }
  Vec<3> inverse_spacing{};
  for (int axis = 0; axis < 3; ++axis)
    inverse_spacing[axis] = spec.cells[axis] / (spec.upper[axis] - spec.lower[axis]);
  return {.axes = domain_axes(spec),
          .inverse_spacing = inverse_spacing,
          .roots = spec.root_blocks(),
          .shape = mesh.block_shape(),
          .nodes = table_.device(),
          .last_ids = table_.device() + (table_.size() - ranks),
          .ranks = ranks,
          .cuts = uniform ? nullptr : cuts_.device(),
          .own_blocks = uniform ? Pack() : fields.pack(stream, std::span<const Field>()),
          .first_id = mesh.first_id()};
}

}  // namespace meshpack::detail
