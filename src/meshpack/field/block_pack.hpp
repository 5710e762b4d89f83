#pragma once

#include <cstddef>

#include <meshpack/core/checks.hpp>
#include <meshpack/field/cell.hpp>
#include <meshpack/field/pack_lease.hpp>

namespace meshpack {

class Fields;

namespace detail {

/// It passes if `field` is null.
MESHPACK_CHECK void check_block_value(const char* field, int block, int blocks, int component,
                                      int components) {
  if (!field || (block >= 0 && block < blocks && component >= 0 && component < components)) return;
  fail_check(
      "meshpack: block field '%s', component %d, block %d: out of range; it has %d components on "
      "%d blocks\n",
      field, component, block, components, blocks);
}

}  // namespace detail

/// The kernels' handle to a BlockField on this rank's blocks. Capture it by value. It owns no data,
/// and goes stale with the other packs of its `Fields`; then copying it or launching with it
/// throws.
class BlockPack {
 public:
  BlockPack() = default;

  MESHPACK_INLINE Real& operator()(int block, int component = 0) const {
    if constexpr (detail::file_is_checked)
      detail::check_block_value(name_, block, blocks_, component, components_);
    return values_[std::ptrdiff_t{block} * components_ + component];
  }
  /// That of a cell's block, which all of its cells share.
  MESHPACK_INLINE Real& operator()(const Cell& cell, int component = 0) const {
    return (*this)(cell.block, component);
  }

  MESHPACK_INLINE int blocks() const { return blocks_; }
  MESHPACK_INLINE int components() const { return components_; }

 private:
  friend class Fields;

  Real* values_ = nullptr;
  int blocks_ = 0;
  int components_ = 0;
  const char* name_ = nullptr;  // on the device, if the program has checked files
  detail::PackLease lease_;
};

}  // namespace meshpack
