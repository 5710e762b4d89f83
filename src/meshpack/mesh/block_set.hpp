#pragma once

#include <functional>
#include <memory>
#include <span>

#include <meshpack/mesh/mesh.hpp>

namespace meshpack {

class Stream;

namespace detail {

/// The blocks of a set on all ranks, with a bit for each id.
struct SharedSet {
  Mesh mesh;
  BitString members;
  BitString with_coarser;  ///< also the coarser blocks that touch them
};

}  // namespace detail

/// Some of this rank's blocks of one mesh, to which `Pack::on` confines loops, reductions and
/// fills. It never changes, and copies are cheap. Making one is not collective, and takes time for
/// each of the rank's blocks; destroying the last copy of one that a pack has used waits for the
/// device. So keep a set for as long as its mesh. Not safe to use from two threads at once.
class BlockSet {
 public:
  /// The blocks for which `chosen(block)` is true.
  BlockSet(const Mesh& mesh, const std::function<bool(int)>& chosen);
  static BlockSet on_level(const Mesh& mesh, int level);
  /// Those that overlap a box, and do not merely touch it. Inactive axes are ignored.
  static BlockSet in_region(const Mesh& mesh, const Vec<3>& lower, const Vec<3>& upper);

  const Mesh& mesh() const;
  /// In rising order.
  std::span<const int> blocks() const;
  bool contains(int block) const;

  /// The union, the intersection and the difference. They throw unless the meshes are the same.
  BlockSet operator|(const BlockSet& other) const;
  BlockSet operator&(const BlockSet& other) const;
  BlockSet operator-(const BlockSet& other) const;

  /// `blocks()`, for work on `stream`.
  const int* on_device(detail::Internal, const Stream& stream) const;
  /// The first call is collective.
  std::shared_ptr<const detail::SharedSet> shared(detail::Internal) const;

 private:
  struct Data;

  const Mesh& common_mesh(const BlockSet& other) const;

  std::shared_ptr<Data> data_;
};

}  // namespace meshpack
