#pragma once

#include <map>
#include <tuple>
#include <vector>

#include <meshpack/elliptic/cover.hpp>

namespace meshpack::detail::mg {

/// For a fine cell along one axis of a level interface.
struct ChildRule {
  /// The coarse cells that give the value opposite it, by their slope at its parent. They are all
  /// in one patch, and the slope is of second order if that has three.
  Index3 cells;
  Vec<3> weights;
  /// Its volume over its conductance, as far as the geometry along this axis sets them.
  Real lean;
};

/// The rules of a level. Those of a curved or stretched mesh's own cells follow the centroids;
/// coarser levels only precondition, and take the cells as equal.
class ChildRules {
 public:
  ChildRules(const Cover& cover, const Index3& cells);

  /// Where the rules start for a patch's cells along `axis`, in a face across `normal`.
  int find(const Cover::Place& place, int axis, int normal);
  /// The share of the second layer of cells behind a face in the volume of two.
  Real second_share(const Cover::Place& place, int face) const;
  const std::vector<ChildRule>& all() const { return rules_; }

 private:
  const Mesh& mesh_;
  Index3 cells_;
  bool follows_centroids_;
  std::map<std::tuple<int, int, int, std::int64_t>, int> starts_;
  std::vector<ChildRule> rules_;
};

}  // namespace meshpack::detail::mg
