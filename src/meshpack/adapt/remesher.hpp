#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <meshpack/adapt/criterion.hpp>
#include <meshpack/exchange/ghost_exchange.hpp>
#include <meshpack/mesh/refinement.hpp>

namespace meshpack {

struct RemeshOptions {
  /// A block coarsens once it has wished to in this many remeshes in a row.
  int derefine_count = 10;
};

/// What one remesh takes into account.
struct RemeshRequest {
  /// One for each of this rank's blocks; none to keep them all. If no rank gives any, the blocks'
  /// wishes to coarsen are neither counted nor forgotten.
  std::span<const Tag> tags{};
  /// Likewise, positive; none if all blocks cost the same. Children inherit their parent's cost,
  /// and a parent gets its children's mean. Blocks move for costs alone if that lightens the
  /// heaviest rank by a twentieth.
  std::span<const double> costs{};
  /// For the boundary conditions that prolongation needs.
  Real time = 0;
  /// False saves moving values that the caller is about to set anew.
  bool keep_values = true;
};

/// Refines, coarsens and balances the mesh of a `Fields`, and moves every field along. The meshes
/// that it makes do not depend on the count of ranks. Every call that takes a stream is collective.
/// `ghosts` must outlive it. See docs/refinement.md.
class Remesher {
 public:
  explicit Remesher(GhostExchange& ghosts, const RemeshOptions& options = {});
  ~Remesher();
  Remesher(const Remesher&) = delete;
  Remesher& operator=(const Remesher&) = delete;

  /// A block wishes to refine if any criterion says so, and to coarsen if all do. None refines
  /// beyond `MeshSpec::max_level`, which is 0 unless you set it.
  void add_criterion(const Criterion& criterion);

  /// Does what `tag` and then `remesh` would, but reads only the cells that can change the outcome.
  /// Call it after each step.
  bool adapt(const Stream& stream, Real time = 0);

  /// Builds the first mesh: calls `set_fields` and refines, in turn, until no block asks for more.
  /// Nothing coarsens, so that always ends. Every field must be set, since none keeps its values.
  void refine_initially(const Stream& stream, const std::function<void()>& set_fields,
                        Real time = 0);

  /// The wishes of this rank's blocks; with no criterion, to stay. Fills the neighbourhood packs of
  /// the criteria's fields, and waits for the device.
  std::vector<Tag> tag(const Stream& stream, Real time = 0);
  /// The tags that `adapt` uses.
  std::vector<Tag> tag(detail::Internal, const Stream& stream, Real time);

  /// Grants what it can of the wishes, within the 2:1 balance, and says whether the mesh changed.
  /// If so, packs are stale, ghost cells need filling, and field handles are as good as before.
  /// If memory runs out on any rank, all throw, and the mesh and the fields are as they were.
  bool remesh(const Stream& stream, const RemeshRequest& request);

  /// For each of all blocks, in how many remeshes in a row it has wished to coarsen; with `adapt`,
  /// siblings on the last level all have their least count. They are the same on every rank, and
  /// are all that a checkpoint needs of a Remesher.
  std::vector<int> counters() const;
  /// Every rank passes what `counters` gave for a mesh of the same blocks.
  void set_counters(std::vector<int> counters);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace meshpack
