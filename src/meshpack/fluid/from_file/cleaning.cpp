// Removes a divergence directly, from the top of the tree down. The faces between root blocks
// change until each has no net flux, then those between the children of each split block, and last
// those between each block's cells. A change is uniform over the face of a block, so levels stay in
// step.
#include <cmath>

#include <meshpack/fluid/from_file/sampler.hpp>
#include <meshpack/fluid/from_file/sizes.hpp>

namespace meshpack::fluid::detail::from_file {
namespace {

/// Changes the inner faces of a grid so that all cells get their mean divergence, by volume.
/// `further(cell)` counts beside that of the faces.
template <class Further>
void even_out(Values& faces, const Index3& step, const Sizes& sizes, const Further& further) {
  const Index3 extent = faces.extent - step;
  Values excess(1, extent);
  for_each_within(extent, [&](const Index3& at) {
    excess(0, at) = static_cast<Real>(sizes.divergence(faces, at) + further(at));
  });
  for (int axis = 0; axis < 3; ++axis) {
    const Index3 next = along(step, axis);
    const int count = extent[axis];
    const auto weight = [&](int n) { return sizes.factor(axis, n, by_volume).size; };
    double total = 0;
    for (int n = 0; n < count; ++n) total += weight(n);
    for_each_within(extent - (count - 1) * next, [&](const Index3& first) {
      double mean = 0;
      for (int n = 0; n < count; ++n) mean += weight(n) * excess(0, first + n * next) / total;
      double flux = 0;
      for (int n = 0; n < count; ++n) {
        const Index3 at = first + n * next;
        faces(axis, at) += static_cast<Real>(n > 0 ? flux / sizes.face_scale(axis, n, 0) : 0);
        flux += (mean - excess(0, at)) * (sizes.unit(axis) * sizes.depth(axis, at));
        excess(0, at) = static_cast<Real>(mean);
      }
    });
  }
}

double total_volume(const Sizes& sizes, const Index3& extent) {
  double total = 0;
  for_each_within(extent, [&](const Index3& at) { total += sizes.volume(at); });
  return total;
}

/// Adds a value to all faces at one end of a grid.
void add_to_end(Values& faces, const Index3& step, int axis, int upper, Real change) {
  const Index3 extent = faces.extent - step;
  const Index3 normal = along(step, axis);
  for_each_within(extent - (extent[axis] - 1) * normal, [&](const Index3& at) {
    faces(axis, at + upper * extent[axis] * normal) += change;
  });
}

/// Adds to the surface of a grid what `changes` has around the cell that the grid fills.
void inherit(Values& faces, const Index3& step, const Values& changes, const Index3& cell) {
  for (int end = 0; end < 6; ++end) {
    const int axis = end / 2;
    if (step[axis] != 0)
      add_to_end(faces, step, axis, end % 2, changes(axis, cell + end % 2 * along(step, axis)));
  }
}

/// The changes to the faces between blocks, which every rank works out alike.
class BlockFluxes {
 public:
  /// Takes the mean divergence of each of all blocks.
  BlockFluxes(const Mesh& mesh, const std::vector<double>& divergences)
      : grid_{mesh.spec()},
        step_(grid_.step()),
        block_cells_(mesh.block_shape().cells),
        roots_(3, mesh.spec().root_blocks() + step_) {
    const Index3 root_blocks = mesh.spec().root_blocks();
    const Sizes root_sizes(grid_, {0, {}, root_blocks}, block_cells_);
    const double whole = total_volume(root_sizes, root_blocks);
    double overall = 0;
    for (int id = 0; id < mesh.total_blocks(); ++id) {
      double outflow = divergences[id] * volume_of(mesh.key(id));
      for (BlockKey key = mesh.key(id);; key = key.parent()) {
        divergences_[node_of(key)] += outflow / volume_of(key);
        if (key.level == 0) break;
        outflow = std::ldexp(outflow, -dot(step_, step_));  // in the next level's units
      }
      overall += outflow / whole;
    }
    let_out(overall);
    even_out(roots_, step_, root_sizes, [&](const Index3& at) {
      return divergences_.at(node_of({0, {at[0], at[1], at[2]}}));
    });
  }

  /// Changes the surface of a block's faces, or of its children's.
  void add_to(Values& faces, const BlockKey& key) const {
    const Place& at = key.position;
    if (key.level == 0) {
      return inherit(faces, step_, roots_,
                     {static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2])});
    }
    Values family(3, Index3{1, 1, 1} + 2 * step_);
    add_to(family, key.parent());
    const Region siblings = grid_.finer(region_of(key.parent(), {1, 1, 1}));
    even_out(family, step_, Sizes(grid_, siblings, block_cells_), [&](const Index3& half) {
      return divergences_.at(node_of(key.parent().child(half)));
    });
    inherit(faces, step_, family, {at[0] % 2 != 0, at[1] % 2 != 0, at[2] % 2 != 0});
  }

 private:
  double volume_of(const BlockKey& key) const {
    return Sizes(grid_, region_of(key, {1, 1, 1}), block_cells_).volume({});
  }

  /// The net flux out of the domain is taken off one end that has an area: no mirror, if there is a
  /// choice. A mesh that is periodic throughout has none.
  void let_out(double divergence) {
    const MeshSpec& domain = grid_.domain;
    const Sizes whole(grid_, {0, {}, {1, 1, 1}}, domain.cells);
    const auto scale = [&](int end) { return whole.face_scale(end / 2, 0, end % 2); };
    int chosen = -1;
    for (int end = 0; end < 6; ++end) {
      if (!domain.active(end / 2) || domain.periodic(end / 2) || scale(end) == 0) continue;
      if (chosen < 0 || domain.boundaries[end / 2][end % 2] != "reflecting") chosen = end;
    }
    if (chosen < 0) return;
    const int axis = chosen / 2;
    const double depth = (domain.upper[axis] - domain.lower[axis]) * whole.depth(axis, {});
    const auto outflow = static_cast<Real>(divergence * depth / scale(chosen));
    add_to_end(roots_, step_, axis, chosen % 2, chosen % 2 == 1 ? -outflow : outflow);
  }

  Grid grid_;
  Index3 step_;
  Index3 block_cells_;
  Values roots_;
  std::map<Node, double> divergences_;  // of blocks, and of the places that are split into them
};

}  // namespace

void clean_divergence(const GasState& gas, const Layout& layout, Device& device) {
  Simulation& sim = gas.sim;
  sim.ghosts().synchronize(sim.stream(), sim.pack(*gas.faces));
  const Mesh& mesh = sim.fields().mesh();
  const Grid grid{mesh.spec()};
  const auto for_own_blocks = [&](const auto& visit) {
    sim.communicator().agree([&] {
      for (int block = 0; block < mesh.blocks(); ++block) {
        const BlockKey& key = mesh.key(mesh.first_id() + block);
        Patch patch(layout, grid, region_of(key, mesh.block_shape().cells));
        device.load(patch, block);
        visit(block, key, patch);
      }
    });
  };

  std::vector<double> divergences(mesh.blocks());
  for_own_blocks([&](int block, const BlockKey&, const Patch& patch) {
    const Sizes sizes(grid, patch.region);
    for_each_within(patch.region.extent, [&](const Index3& at) {
      divergences[block] += sizes.volume(at) * sizes.divergence(patch.faces, at);
    });
    divergences[block] /= total_volume(sizes, patch.region.extent);
  });
  const BlockFluxes fluxes(mesh, sim.communicator().all_gather<double>(divergences));

  for_own_blocks([&](int block, const BlockKey& key, Patch& patch) {
    const Patch before = patch;
    fluxes.add_to(patch.faces, key);
    even_out(patch.faces, patch.step, Sizes(grid, patch.region), [](const Index3&) { return 0.0; });
    patch.center_field();
    if (layout.has_energy) {
      for_each_within(patch.region.extent, [&](const Index3& at) {
        patch.cells(Layout::energy, at) += patch.magnetic_energy(at) - before.magnetic_energy(at);
      });
    }
    device.store(patch, block);
  });
}

}  // namespace meshpack::fluid::detail::from_file
