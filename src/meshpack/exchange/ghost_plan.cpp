#include <algorithm>
#include <map>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/exchange/ghost_plan.hpp>

namespace meshpack::detail {
namespace {

using Around = Topology::Neighbors;

constexpr int cells_per_boundary_patch = 1024;

bool is_at_end(const Around& block, int axis, int outward) {
  return block.face(axis, outward > 0) == Contact::outside;
}

bool touches_an_end(const Around& block) {
  bool touches = false;
  for (int axis = 0; axis < 3; ++axis)
    touches = touches || is_at_end(block, axis, -1) || is_at_end(block, axis, 1);
  return touches;
}

constexpr int turn_of_poles = 3;

/// With edges and corners the ends take turns: by axis, but the poles last.
int turn_of(const MeshSpec& spec, int axis, int outward, Reach reach) {
  return is_pole(spec, axis, outward > 0) ? turn_of_poles : reach == Reach::all ? axis : 0;
}

/// The ghosts that a condition sets at one end of a block. With edges and corners, it covers all
/// that the neighbours and the earlier turns have filled.
Box boundary_box(const Mesh& mesh, const Around& block, int axis, int outward, int component,
                 const GhostScope& scope) {
  const BlockShape& shape = mesh.block_shape();
  const int turn = turn_of(mesh.spec(), axis, outward, scope.reach);
  const auto is_filled = [&](int other, int side) {
    return !is_at_end(block, other, side) || turn_of(mesh.spec(), other, side, scope.reach) < turn;
  };
  Box box = shape.region(outward * static_cast<Axis>(axis));
  for (int other = 0; other < 3 && scope.reach == Reach::all; ++other) {
    if (other == axis) continue;
    if (is_filled(other, -1)) box.lower[other] -= shape.ghosts[other];
    if (is_filled(other, 1)) box.upper[other] += shape.ghosts[other];
  }
  const Index3 between = stagger(shape, scope.centering, component);
  box.upper += between;
  (outward > 0 ? box.lower[axis] : box.upper[axis]) += outward * between[axis];
  return intersection(box, reach_of(shape, scope.centering, component, scope.depth));
}

/// The parts of such a box that continue no prolonged ghosts, which a block outside a set lacks.
std::vector<Box> parts_not_prolonged(const BlockShape& shape, const Around& block, int axis,
                                     const Index3& between, const Box& box) {
  const Box own{shape.ghosts, shape.interior().upper + between};
  std::vector<Box> parts;
  for_each_in({{-1, -1, -1}, {2, 2, 2}}, [&](Index3 side) {
    if (side[axis] != 0) return;
    Box part = box;
    for (int other = 0; other < 3; ++other) {
      if (other == axis) continue;
      const int cuts[]{box.lower[other], own.lower[other], own.upper[other], box.upper[other]};
      part.lower[other] = cuts[side[other] + 1];
      part.upper[other] = cuts[side[other] + 2];
      if (side[other] != 0 && is_at_end(block, other, side[other])) side[other] = 0;
    }
    if (block.contact(side) != Contact::coarser) parts.push_back(part);
  });
  std::erase_if(parts, [](const Box& part) { return part.size() == 0; });
  return parts;
}

/// Calls `visit(component, box)` for all that a fill sets beyond one end of a block.
template <class Visit>
void for_each_beyond(const Mesh& mesh, const Around& block, int axis, int outward,
                     const GhostScope& scope, const SharedSet* set, const Visit& visit) {
  for (int component = 0; component < placements(scope.centering); ++component) {
    const Box box = boundary_box(mesh, block, axis, outward, component, scope);
    if (!set || set->members[block.id]) {
      visit(component, box);
      continue;
    }
    const Index3 between = stagger(mesh.block_shape(), scope.centering, component);
    for (const Box& part : parts_not_prolonged(mesh.block_shape(), block, axis, between, box))
      visit(component, part);
  }
}

/// Fills a box beyond the pole on each block of a ring, from the blocks half a turn on. It goes
/// layer by layer, so that plain copies make a mirror image.
void add_across_pole(TransferList& list, const Mesh& mesh, const Ring& ring, Centering centering,
                     int component, const Box& box) {
  const PoleAxes axes(mesh.spec());
  const BlockShape& shape = mesh.block_shape();
  const int pole = (ring.upper ? shape.interior().upper : shape.interior().lower)[axes.normal];
  const int mirror = 2 * pole - 1 + stagger(shape, centering, component)[axes.normal];
  const auto count = static_cast<int>(ring.ids.size());
  const int width = shape.cells[axes.azimuth];
  Box part = box;
  int& first = part.lower[axes.azimuth];
  int& last = part.upper[axes.azimuth];
  for (; first < box.upper[axes.azimuth]; first = last) {
    // In cells along φ from the start of the block that is filled.
    const int across = first - shape.ghosts[axes.azimuth] + count * width / 2 + count * width;
    last = min(first + width - across % width, box.upper[axes.azimuth]);
    Index3 shift{};
    shift[axes.azimuth] = shape.ghosts[axes.azimuth] + across % width - first;
    for (int layer = box.lower[axes.normal]; layer < box.upper[axes.normal]; ++layer) {
      part.lower[axes.normal] = layer;
      part.upper[axes.normal] = layer + 1;
      shift[axes.normal] = mirror - 2 * layer;
      for (int to = 0; to < count; ++to)
        list.add_shifted(ring.ids[(to + across / width) % count], ring.ids[to], part, component,
                         shift);
    }
  }
}

/// The ghosts in one direction, worked out once for all blocks.
struct GhostRegion {
  Index3 direction;
  std::uint32_t bit;
  Box box;
};

std::vector<GhostRegion> ghost_regions(Reach reach, const BlockShape& shape) {
  std::vector<GhostRegion> regions;
  for (const Index3& direction : directions_within(reach, shape))
    regions.push_back({direction, direction_bit(direction), shape.region(direction)});
  return regions;
}

/// Calls `add(block)` for the rank's blocks and its halo. With `patches`, the lists carry over what
/// they had for the undisturbed ones instead. Null lists are left out.
template <class Add>
void list_transfers(const Mesh& mesh, bool patches, std::initializer_list<TransferList*> lists,
                    const Add& add) {
  const Topology& topology = mesh.topology(internal);
  int first = 0;  // a run of undisturbed blocks, in their earlier numbers
  int last = 0;
  const auto end_run = [&] {
    for (TransferList* list : lists) {
      if (list && first < last) list->carry_over(first, last, topology.successors());
    }
    first = last;
  };
  topology.for_each_near([&](const Around& block) {
    const int earlier =
        patches && mesh.owns(block.id) ? topology.undisturbed()[block.id - mesh.first_id()] : -1;
    if (earlier != last) end_run();
    if (earlier < 0) return add(block);
    if (first == last) first = earlier;
    last = earlier + 1;
  });
  end_run();
}

}  // namespace

void GhostPlan::rebuild(const Stream& stream, const Mesh& mesh, const GhostScope& scope,
                        const SharedSet* set, bool patches) {
  ++revision_;
  const Kokkos::Profiling::ScopedRegion profiled("meshpack: plan ghosts");
  const BlockShape& shape = mesh.block_shape();
  const std::vector<GhostRegion> regions = ghost_regions(scope.reach, shape);
  const bool fills_inner = !device_is_host && scope.centering == Centering::cell &&
                           scope.reach == Reach::all && !scope.in_place && !set;
  if (fills_inner) inner_.rebuild(stream, mesh);
  TransferList* const shared = scope.synchronizes ? &shared_.draft(mesh, mesh) : nullptr;
  TransferList& direct = direct_.draft(mesh, mesh);
  TransferList& all_prolonged = prolonged_.draft(mesh, mesh);
  list_transfers(mesh, patches, {shared, &direct, &all_prolonged}, [&](const Around& block) {
    const bool own = mesh.owns(block.id);
    if (own && block.irregular == 0 && (scope.in_place || fills_inner)) return;
    if (set && !set->with_coarser[block.id]) return;
    TransferList* const prolonged = !set || set->members[block.id] ? &all_prolonged : nullptr;
    if (scope.centering != Centering::cell) {
      return element_sources_.add(shape, block, scope.centering, scope.depth, shared, direct,
                                  prolonged);
    }
    // A boundary condition at an edge or a corner reads the block's own ghosts.
    const bool reads_in_place =
        scope.in_place && own && !(scope.reach == Reach::all && touches_an_end(block));
    const std::uint32_t wanted = reads_in_place ? block.irregular : ~0U;
    const PlacedBlock to{block.id, block.key};
    for (const GhostRegion& region : regions) {
      if ((wanted & region.bit) == 0) continue;
      block.for_each(region.direction, [&](int other, const BlockKey& key) {
        TransferList* const list = key.level < to.key.level ? prolonged : &direct;
        if (list && (own || mesh.owns(other))) list->add({other, key}, to, region.box);
      });
    }
  });
  if (shared) shared_.upload(stream);
  direct_.upload(stream);
  prolonged_.upload(stream);
  plan_boundaries(stream, mesh, scope, set);
  if (has_poles(mesh.spec())) plan_poles(stream, mesh, scope, set);
  if (scope.centering == Centering::face && scope.depth == Depth::all)
    plan_refined_boxes(stream, mesh, set);
}

void GhostPlan::plan_poles(const Stream& stream, const Mesh& mesh, const GhostScope& scope,
                           const SharedSet* set) {
  std::vector<Ring> rings = rings_of(mesh);
  std::erase_if(rings, [&](const Ring& ring) { return set && !set->with_coarser[ring.ids[0]]; });
  TransferList& list = across_poles_.draft(mesh, mesh);
  for (const Ring& ring : rings) {
    // Its blocks have like neighbours, and so the same boxes.
    for_each_beyond(mesh, mesh.topology(internal).around(ring.ids[0]), PoleAxes(mesh.spec()).normal,
                    ring.upper ? 1 : -1, scope, set, [&](int component, const Box& box) {
                      add_across_pole(list, mesh, ring, scope.centering, component, box);
                    });
  }
  across_poles_.upload(stream);
  if (scope.sets_axis()) axis_.rebuild(stream, mesh, scope.centering, rings);
}

void GhostPlan::plan_refined_boxes(const Stream& stream, const Mesh& mesh, const SharedSet* set) {
  const std::vector<GhostRegion> regions = ghost_regions(Reach::all, mesh.block_shape());
  for (int id = mesh.first_id(); mesh.owns(id); ++id) {
    const Around block = mesh.topology(internal).around(id);
    if (block.irregular == 0 || (set && !set->members[id])) continue;
    for (const GhostRegion& region : regions) {
      if (block.contact(region.direction) == Contact::coarser)
        refined_.add(mesh.block_shape(), id - mesh.first_id(), region.box);
    }
  }
  refined_.upload(stream);
}

void GhostPlan::plan_boundaries(const Stream& stream, const Mesh& mesh, const GhostScope& scope,
                                const SharedSet* set) {
  const MeshSpec& spec = mesh.spec();
  std::map<std::pair<int, std::string>, std::vector<BoundaryPatch>> passes;  // by turn and name
  std::vector<std::pair<int, std::vector<BoundaryPatch>*>> ends;
  for (int end = 0; end < 6; ++end) {
    const int axis = end / 2;
    if (!spec.active(axis) || spec.periodic(axis)) continue;
    const int turn = turn_of(spec, axis, end % 2 == 0 ? -1 : 1, scope.reach);
    ends.emplace_back(end, &passes[{turn, spec.boundaries[axis][end % 2]}]);
  }
  for (int id = mesh.first_id(); mesh.owns(id) && !ends.empty(); ++id) {
    const Around block = mesh.topology(internal).around(id);
    if (block.irregular == 0 || (set && !set->with_coarser[id])) continue;
    for (const auto& [end, patches] : ends) {
      const int axis = end / 2;
      const int outward = end % 2 == 0 ? -1 : 1;
      if (!is_at_end(block, axis, outward)) continue;
      const auto add = [&, &to = *patches](int component, const Box& part) {
        const BoxPieces pieces(part, cells_per_boundary_patch);
        for (int n = 0; n < pieces.size(); ++n)
          to.push_back({id - mesh.first_id(), axis, outward, component, pieces[n]});
      };
      for_each_beyond(mesh, block, axis, outward, scope, set, add);
    }
  }
  std::erase_if(passes, [](const auto& pass) { return pass.second.empty(); });

  std::vector<BoundaryPatch> all;
  for (const auto& [turn, patches] : passes) all.insert(all.end(), patches.begin(), patches.end());
  boundary_patches_.assign(stream, all);
  boundary_passes_.clear();
  const BoundaryPatch* next = boundary_patches_.device();
  for (const auto& [turn, patches] : passes) {
    boundary_passes_.push_back(
        {turn.second, {next, static_cast<int>(patches.size())}, turn.first == turn_of_poles});
    next += patches.size();
  }
}

void GhostPlan::make_visible(const Stream& stream) const {
  shared_.make_visible(stream);
  refined_.make_visible(stream);
  direct_.make_visible(stream);
  inner_.make_visible(stream);
  prolonged_.make_visible(stream);
  across_poles_.make_visible(stream);
  axis_.make_visible(stream);
  boundary_patches_.make_visible(stream);
}

void plan_fluxes(const Stream& stream, const Mesh& mesh, bool patches, TransferPlan& plan) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: plan fluxes");
  TransferList& list = plan.draft(mesh, mesh);
  const std::vector<GhostRegion> faces = ghost_regions(Reach::faces, mesh.block_shape());
  list_transfers(mesh, patches, {&list}, [&](const Around& block) {
    if (block.irregular == 0) return;
    for (const GhostRegion& face : faces) {
      if (block.contact(face.direction) != Contact::finer) continue;
      const int axis = face.direction[0] != 0 ? 0 : face.direction[1] != 0 ? 1 : 2;
      block.for_each(face.direction, [&](int other, const BlockKey& key) {
        list.add_flux({other, key}, {block.id, block.key}, axis, face.direction[axis] > 0);
      });
    }
  });
  plan.upload(stream);
}

}  // namespace meshpack::detail
