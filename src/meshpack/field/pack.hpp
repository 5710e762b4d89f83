#pragma once

#include <vector>

#include <meshpack/core/spaces.hpp>
#include <meshpack/exec/device_access.hpp>
#include <meshpack/field/cell.hpp>
#include <meshpack/field/pack_checks.hpp>
#include <meshpack/field/pack_lease.hpp>

namespace meshpack {

class Fields;

/// The kernels' handle to a view of views over (block, variable), where each component of each
/// chosen field is one variable; the fields have one centring. Capture it by value. It owns no
/// data, and is current until its `Fields` changes storage or dies; after that, copying it or
/// launching with it throws. A copy that a kernel constructs must not outlive the kernel.
class Pack {
 public:
  /// One variable on one block, as `(k, j, i)` with ghosts.
  using Block = DeviceView<Real***>;

  Pack() = default;

#ifdef MESHPACK_CHECKED
  MESHPACK_INLINE detail::CheckedBlock operator()(int block, int variable) const {
    return {entry(block, variable), records_, block, variable};
  }
#else
  MESHPACK_INLINE const Block& operator()(int block, int variable) const {
    return entry(block, variable);
  }
#endif
  MESHPACK_INLINE Real& operator()(int block, int variable, int k, int j, int i) const {
    return element(block, variable, k, j, i, detail::Access::either);
  }
  MESHPACK_INLINE Real& operator()(const Cell& cell, int variable = 0) const {
    return (*this)(cell.block, variable, cell.index[2], cell.index[1], cell.index[0]);
  }

  /// False where a sparse field has no storage; its entry is then empty, and must not be indexed.
  MESHPACK_INLINE bool allocated(int block, int variable = 0) const {
    return entry(block, variable).data() != nullptr;
  }

  /// N consecutive variables of a cell.
  template <int N>
  MESHPACK_INLINE Vec<N> load(const Cell& cell, int first = 0) const {
    Vec<N> values;
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) values[n] = element(cell, first + n, detail::Access::read);
    return values;
  }

  /// The same for components of one field that may be sparse.
  template <int N>
  MESHPACK_INLINE Vec<N> load_or_zero(const Cell& cell, int first = 0) const {
    return allocated(cell.block, first) ? load<N>(cell, first) : Vec<N>{};
  }

  template <int N>
  MESHPACK_INLINE void store(const Cell& cell, const Vec<N>& values, int first = 0) const {
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) element(cell, first + n, detail::Access::write) = values[n];
  }

  /// The first value of `(*this)(block, variable)`. A field's components follow one another.
  MESHPACK_INLINE Real* data(int block, int variable) const {
    return detail::assume_global(entry(block, variable).data());
  }

  MESHPACK_INLINE const BlockGeometry& geometry(int block) const {
    if constexpr (detail::file_is_checked) detail::check_variable(records_, block, 0);
    return geometry_[block];
  }
  MESHPACK_INLINE const BlockGeometry& geometry(const Cell& cell) const {
    return geometry(cell.block);
  }
  MESHPACK_INLINE Vec<3> position(const Cell& cell) const {
    return geometry(cell.block).center(cell.index);
  }

  /// The middle of a variable's face, edge or node with that index.
  MESHPACK_INLINE Vec<3> position(const Cell& cell, int variable) const {
    Vec<3> x = position(cell);
    const Index3 between = detail::stagger(shape_, centering_, variable);
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (between[axis] != 0) x[axis] = geometry(cell.block).face(axis, cell.index[axis]);
    }
    return x;
  }

  MESHPACK_INLINE Centering centering() const { return centering_; }
  /// The indices of a variable's elements in and on a block; for cell fields, the interior.
  MESHPACK_INLINE Box elements(int variable) const {
    return {shape_.ghosts, shape_.interior().upper + detail::stagger(shape_, centering_, variable)};
  }
  /// The least box that holds those of all variables.
  MESHPACK_INLINE Box elements() const {
    return detail::widened(shape_.interior(), shape_, centering_);
  }
  /// The indices of an array, ghosts included. A staggered one is longer by one on active axes.
  MESHPACK_INLINE Box padded() const {
    return detail::widened(shape_.padded(), shape_, centering_);
  }

  MESHPACK_INLINE int variables() const { return variables_; }
  MESHPACK_INLINE const BlockShape& shape() const { return shape_; }
  MESHPACK_INLINE const Index3& strides() const { return strides_; }
  /// How many blocks loops over this pack visit: all of the rank's, unless it is a partition or is
  /// on a BlockSet.
  MESHPACK_INLINE int blocks() const { return blocks_; }
  /// The n-th of them. On a set, only kernels can ask.
  MESHPACK_INLINE int block(int n) const { return chosen_ ? chosen_[n] : first_block_ + n; }
  /// The others follow it, unless the pack is on a set.
  MESHPACK_INLINE int first_block() const { return first_block_; }
  /// The set's blocks on the device, or null.
  const int* chosen(detail::Internal) const { return chosen_; }
  /// Null unless the program has checked files.
  MESHPACK_INLINE const detail::VariableRecord* records(detail::Internal) const { return records_; }

  // The rest is for the host.

  /// The same pack, for loops over `count` blocks from `first`. Blocks keep their numbers.
  Pack partition(int first, int count) const;
  /// Likewise for loops, reductions and fills over a set of the pack's mesh, ready for work on
  /// `stream`. Both calls replace any earlier choice of blocks. A kernel can still index all
  /// blocks.
  Pack on(const Stream& stream, const BlockSet& blocks) const;
  const std::optional<BlockSet>& set(detail::Internal) const { return lease_.origin().set; }
  /// The variable that is a field's first component. Throws if the field is not in the pack.
  int variable(const Field& field) const;
  const std::vector<Field>& fields() const { return lease_.origin().fields; }
  const Mesh& mesh() const { return lease_.origin().mesh; }
  bool comes_from(detail::Internal, const Fields& fields) const {
    return lease_.origin().maker == &fields;
  }
  const std::vector<const detail::GhostWatch*>& watches(detail::Internal) const {
    return lease_.origin().watches;
  }
  bool current() const { return lease_.current(); }

 private:
  friend class Fields;

  Pack with_set(const std::optional<BlockSet>& blocks) const;

  MESHPACK_INLINE const Block& entry(int block, int variable) const {
    if constexpr (detail::file_is_checked) detail::check_variable(records_, block, variable);
    return table_[block * variables_ + variable];
  }
  MESHPACK_INLINE Real& element(int block, int variable, int k, int j, int i,
                                [[maybe_unused]] detail::Access access) const {
    if constexpr (detail::file_is_checked)
      detail::check_element(records_, {block, {i, j, k}}, variable, access);
    Real* const first = detail::assume_global(table_[block * variables_ + variable].data());
    return first[k * strides_[2] + j * strides_[1] + i];
  }
  MESHPACK_INLINE Real& element(const Cell& cell, int variable, detail::Access access) const {
    return element(cell.block, variable, cell.index[2], cell.index[1], cell.index[0], access);
  }

  const Block* table_ = nullptr;
  const BlockGeometry* geometry_ = nullptr;
  const int* chosen_ = nullptr;
  int variables_ = 0;
  int first_block_ = 0;
  int blocks_ = 0;
  Centering centering_ = Centering::cell;
  BlockShape shape_{};
  Index3 strides_{};
  detail::PackLease lease_;
  const detail::VariableRecord* records_ = nullptr;
};

}  // namespace meshpack
