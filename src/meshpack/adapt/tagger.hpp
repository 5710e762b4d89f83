#pragma once

#include <optional>
#include <vector>

#include <meshpack/adapt/criterion.hpp>
#include <meshpack/exchange/ghost_exchange.hpp>
#include <meshpack/exec/table.hpp>
#include <meshpack/mesh/refinement.hpp>

namespace meshpack::detail {

/// A family on the last level that a mesh may have can only merge, and not for `derefine_count`
/// cycles after any one of its cells has resisted. Tags `for_remesh` use that: they keep the whole
/// family when one cell says so, and lead to the same meshes as those of `each_block`.
enum class Tagging { each_block, for_remesh };

/// The first blocks of such families, among the blocks with these keys. Only whole ones count.
std::vector<int> finest_families(const Mesh& mesh, std::span<const BlockKey> keys);

/// Runs criteria, and remembers where each block resisted coarsening.
class Tagger {
 public:
  std::vector<Criterion> criteria;

  /// Collective; waits for the device.
  std::vector<Tag> tag(const Stream& stream, GhostExchange& ghosts, Real time, Tagging tagging);

 private:
  void fill_ghosts(const Stream& stream, GhostExchange& ghosts, Real time) const;
  void follow(const Stream& stream, const Mesh& mesh);

  std::optional<Mesh> mesh_;  // that the rest is of
  Table<int> families_{"finest families"};
  DeviceView<Verdict*> verdicts_;
  DeviceView<Verdict*> earlier_;
  PinnedView<Verdict*> on_host_;
};

}  // namespace meshpack::detail
