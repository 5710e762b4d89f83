#include <algorithm>
#include <map>

#include <meshpack/exchange/ghost_plan.hpp>

namespace meshpack::detail {
namespace {

constexpr int cells_per_boundary_patch = 1024;

/// This rank's blocks and their neighbours, in curve order: all whose ghosts concern this rank.
std::vector<int> blocks_near_rank(const Mesh& mesh, const std::vector<Index3>& directions) {
  std::vector<int> ids;
  for (int id = mesh.first_id(); mesh.owns(id); ++id) {
    ids.push_back(id);
    if (mesh.blocks() == mesh.total_blocks()) continue;
    for (const Index3& direction : directions) {
      mesh.tree(internal).for_each_neighbor(id, direction, [&](int other, const BlockKey&) {
        if (!mesh.owns(other)) ids.push_back(other);
      });
    }
  }
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

bool is_at_end(const Mesh& mesh, int id, int axis, int outward) {
  return mesh.spec().active(axis) && !mesh.spec().periodic(axis) &&
         mesh.tree(internal).face(id, axis, outward > 0) == BlockTree::outside;
}

bool touches_an_end(const Mesh& mesh, int id) {
  bool touches = false;
  for (int axis = 0; axis < 3; ++axis) {
    touches = touches || is_at_end(mesh, id, axis, -1) || is_at_end(mesh, id, axis, 1);
  }
  return touches;
}

/// The ghosts that a condition sets at one end of a block. With edges and corners the axes take
/// turns, and each covers all that the neighbours and the earlier axes have filled.
Box boundary_box(const Mesh& mesh, int id, int axis, int outward, int component,
                 const GhostScope& scope) {
  const BlockShape shape = mesh.block_shape();
  Box box = shape.region(outward * static_cast<Axis>(axis));
  for (int other = 0; other < 3 && scope.reach == Reach::all; ++other) {
    if (other == axis) continue;
    if (other < axis || !is_at_end(mesh, id, other, -1)) box.lower[other] -= shape.ghosts[other];
    if (other < axis || !is_at_end(mesh, id, other, 1)) box.upper[other] += shape.ghosts[other];
  }
  const Index3 between = stagger(shape, scope.centering, component);
  box.upper += between;
  (outward > 0 ? box.lower[axis] : box.upper[axis]) += outward * between[axis];
  return intersection(box, reach_of(shape, scope.centering, component, scope.depth));
}

}  // namespace

void GhostPlan::rebuild(const Stream& stream, const Mesh& mesh, const GhostScope& scope) {
  const BlockShape shape = mesh.block_shape();
  const std::vector<Index3> directions = directions_within(scope.reach, shape);
  const bool fills_inner = !device_is_host && scope.centering == Centering::cell &&
                           scope.reach == Reach::all && !scope.in_place;
  if (fills_inner) inner_.rebuild(stream, mesh);
  TransferList shared(mesh, mesh);
  TransferList direct(mesh, mesh);
  TransferList prolonged(mesh, mesh);
  for (const int id : blocks_near_rank(mesh, directions)) {
    if (scope.centering != Centering::cell) {
      if (scope.in_place && is_inner(mesh, id)) continue;
      element_sources_.add(mesh, id, scope.centering, scope.depth,
                           scope.synchronizes ? &shared : nullptr, direct, prolonged);
      continue;
    }
    if (fills_inner && is_inner(mesh, id)) continue;
    const PlacedBlock to{id, mesh.key(id)};
    // A boundary condition at an edge or a corner reads the block's own ghosts.
    const bool reads_in_place =
        scope.in_place && mesh.owns(id) && !(scope.reach == Reach::all && touches_an_end(mesh, id));
    for (const Index3& direction : directions) {
      mesh.tree(internal).for_each_neighbor(id, direction, [&](int other, const BlockKey& key) {
        if (reads_in_place && key.level == to.key.level && mesh.owns(other)) return;
        (key.level < to.key.level ? prolonged : direct)
            .add({other, key}, to, shape.region(direction));
      });
    }
  }
  if (scope.synchronizes) shared_.rebuild(stream, std::move(shared));
  direct_.rebuild(stream, std::move(direct));
  prolonged_.rebuild(stream, std::move(prolonged));
  plan_boundaries(stream, mesh, scope);
  if (scope.centering == Centering::face && scope.depth == Depth::all)
    plan_refined_boxes(stream, mesh);
}

void GhostPlan::plan_refined_boxes(const Stream& stream, const Mesh& mesh) {
  const BlockShape& shape = mesh.block_shape();
  for (const Index3& direction : directions_within(Reach::all, shape)) {
    for (int block = 0; block < mesh.blocks(); ++block) {
      if (mesh.tree(internal).neighbor(mesh.first_id() + block, direction) == BlockTree::coarser)
        refined_.add(shape, block, shape.region(direction));
    }
  }
  refined_.upload(stream);
}

void GhostPlan::plan_boundaries(const Stream& stream, const Mesh& mesh, const GhostScope& scope) {
  std::map<std::pair<int, std::string>, std::vector<BoundaryPatch>>
      passes;  // by turn and condition
  for (int block = 0; block < mesh.blocks(); ++block) {
    const int id = mesh.first_id() + block;
    for (int end = 0; end < 6; ++end) {
      const int axis = end / 2;
      const int outward = end % 2 == 0 ? -1 : 1;
      if (!is_at_end(mesh, id, axis, outward)) continue;
      const std::pair turn(scope.reach == Reach::all ? axis : 0,
                           mesh.spec().boundaries[axis][end % 2]);
      for (int component = 0; component < placements(scope.centering); ++component) {
        const BoxPieces pieces(boundary_box(mesh, id, axis, outward, component, scope),
                               cells_per_boundary_patch);
        for (int n = 0; n < pieces.size(); ++n)
          passes[turn].push_back({block, axis, outward, component, pieces[n]});
      }
    }
  }

  std::vector<BoundaryPatch> all;
  for (const auto& [turn, patches] : passes) all.insert(all.end(), patches.begin(), patches.end());
  boundary_patches_.assign(stream, all);
  boundary_passes_.clear();
  const BoundaryPatch* next = boundary_patches_.device();
  for (const auto& [turn, patches] : passes) {
    boundary_passes_.push_back({turn.second, {next, static_cast<int>(patches.size())}});
    next += patches.size();
  }
}

void GhostPlan::make_visible(const Stream& stream) const {
  shared_.make_visible(stream);
  refined_.make_visible(stream);
  direct_.make_visible(stream);
  inner_.make_visible(stream);
  prolonged_.make_visible(stream);
  boundary_patches_.make_visible(stream);
}

TransferList flux_transfers(const Mesh& mesh) {
  TransferList list(mesh, mesh);
  if (!mesh.tree(internal).has_interfaces()) return list;
  const std::vector<Index3> directions = directions_within(Reach::faces, mesh.block_shape());
  for (const int id : blocks_near_rank(mesh, directions)) {
    const PlacedBlock to{id, mesh.key(id)};
    for (const Index3& direction : directions) {
      const int axis = direction[0] != 0 ? 0 : direction[1] != 0 ? 1 : 2;
      mesh.tree(internal).for_each_neighbor(id, direction, [&](int other, const BlockKey& key) {
        if (key.level > to.key.level) list.add_flux({other, key}, to, axis, direction[axis] > 0);
      });
    }
  }
  return list;
}

}  // namespace meshpack::detail
