#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <meshpack/comm/communicator.hpp>
#include <meshpack/mesh/axis_tables.hpp>
#include <meshpack/mesh/block_geometry.hpp>
#include <meshpack/mesh/partition.hpp>
#include <meshpack/mesh/topology.hpp>

namespace meshpack {

/// Equally shaped blocks, on one or more levels, that cover a box, ordered along a space-filling
/// curve and dealt out to the ranks of a communicator. A mesh holds no field data and never
/// changes: remeshing makes a new one. Copies are cheap.
///
/// An *id* counts all blocks along the curve; a *block* counts this rank's, from `first_id()`.
class Mesh {
 public:
  /// Every rank passes the same description. Throws an InputError if it is impossible.
  Mesh(const Communicator& ranks, const MeshSpec& spec);
  /// A successor of `earlier`, with other blocks or other owners.
  Mesh(const Mesh& earlier, detail::BlockTree tree, detail::Partition partition);
  Mesh(const Mesh& earlier, const detail::TreeChange& change, detail::Partition partition);

  const Communicator& communicator() const { return data_->ranks; }
  const MeshSpec& spec() const { return data_->spec; }
  const BlockShape& block_shape() const { return data_->shape; }

  int total_blocks() const { return data_->tree.size(); }
  std::int64_t total_cells() const;
  /// This rank's count of blocks, which may be zero.
  int blocks() const { return data_->blocks; }
  int first_id() const { return data_->first_id; }
  bool owns(int id) const { return id >= first_id() && id < first_id() + blocks(); }

  int owner(int id) const { return data_->partition.owner(id); }
  /// The first call for another rank's block writes out the keys of all blocks.
  const BlockKey& key(int id) const {
    return owns(id) ? data_->topology.own_keys()[id - first_id()] : data_->tree.keys()[id];
  }
  BlockGeometry geometry(int id) const;

  /// The highest level of any block; the root is 0.
  int finest_level() const { return data_->tree.finest_level(); }
  /// The widths of a cell on a level. On an inactive axis, that is the length of the domain. Both
  /// throw on a curved or stretched mesh.
  Vec<3> spacing(int level) const;
  /// The least width of any cell along an active axis.
  Real least_spacing() const;

  /// Whether they are copies of one mesh.
  friend bool operator==(const Mesh&, const Mesh&) = default;

  /// Whether they have the same blocks, on whichever ranks.
  bool has_blocks_of(detail::Internal, const Mesh& other) const;
  /// Whether its topology was patched from that of `earlier`.
  bool is_patch_of(detail::Internal, const Mesh& earlier) const {
    return data_->patched_from.lock() == earlier.data_;
  }
  /// For each level, the geometry of a block whose index 0 is at the corner of the domain.
  const std::vector<BlockGeometry>& corners(detail::Internal) const { return data_->corners; }
  /// The table of a block along an axis, if the mesh is not uniform.
  const std::vector<Real>& table(detail::Internal, int axis, const BlockKey& key) const {
    return data_->tables.of(spec(), axis, key);
  }
  const detail::BlockTree& tree(detail::Internal) const { return data_->tree; }
  const detail::Partition& partition(detail::Internal) const { return data_->partition; }
  const detail::Topology& topology(detail::Internal) const { return data_->topology; }
  /// Joins every rank's bits for its blocks into those for all ids. Collective.
  detail::BitString gather(detail::Internal, const detail::BitString& own) const;

 private:
  struct Data {
    /// `history` is nothing, or an earlier topology and the change since.
    template <class... History>
    Data(Communicator its_ranks, MeshSpec its_spec, detail::BlockTree its_tree,
         detail::Partition its_partition, const History&... history);

    Communicator ranks;
    MeshSpec spec;
    BlockShape shape;
    detail::BlockTree tree;
    detail::Partition partition;
    int first_id;
    int blocks;
    detail::Topology topology;
    std::vector<BlockGeometry> corners;
    detail::AxisTables tables;
    std::weak_ptr<const Data> patched_from;
  };

  std::shared_ptr<const Data> data_;
};

}  // namespace meshpack
