#include <meshpack/particle/locator.hpp>

namespace meshpack::detail {
namespace {

End end_named(const std::string& name) {
  return name == "periodic" ? End::periodic : name == "reflecting" ? End::reflecting : End::open;
}

std::vector<int> nodes_of(const Mesh& mesh) {
  const Index3 roots = mesh.spec().root_blocks();
  std::vector<int> nodes(Box{{}, roots}.size());
  int id = 0;
  mesh.tree(internal).walk(0, mesh.total_blocks(), [&](const BlockKey& key) {
    const auto& [level, position] = key;
    std::int64_t node = 0;
    for (int axis = 2; axis >= 0; --axis) node = node * roots[axis] + (position[axis] >> level);
    for (int bit = level - 1; bit >= 0; --bit) {
      if (nodes[node] >= 0) {
        nodes[node] = ~static_cast<int>(nodes.size());
        nodes.resize(nodes.size() + 8);
      }
      node = ~nodes[node];
      for (int axis = 0; axis < 3; ++axis) node += (position[axis] >> bit & 1) << axis;
    }
    nodes[node] = id++;
  });
  return nodes;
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

Locator LocatorTables::locator(const Stream& stream, const Mesh& mesh) {
  const int ranks = mesh.communicator().size();
  if (mesh_ == mesh) {
    table_.make_visible(stream);
  } else {
    std::vector<int> entries = nodes_of(mesh);
    for (int rank = 1; rank <= ranks; ++rank)
      entries.push_back(mesh.partition(internal).first(rank) - 1);
    table_.assign(stream, entries);
    mesh_ = mesh;
  }
  const MeshSpec& spec = mesh.spec();
  Vec<3> inverse_spacing{};
  for (int axis = 0; axis < 3; ++axis)
    inverse_spacing[axis] = spec.cells[axis] / (spec.upper[axis] - spec.lower[axis]);
  return {.axes = domain_axes(spec),
          .inverse_spacing = inverse_spacing,
          .roots = spec.root_blocks(),
          .shape = mesh.block_shape(),
          .nodes = table_.device(),
          .last_ids = table_.device() + (table_.size() - ranks),
          .ranks = ranks};
}

}  // namespace meshpack::detail
