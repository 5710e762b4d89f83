#pragma once

#include <string>
#include <utility>

#include <meshpack/field/field.hpp>

namespace meshpack {

/// What a block that is made by coarsening gets of its children's values. A block that refines
/// hands its own to each child, except that a `sum` is shared evenly. A NaN spreads.
enum class BlockMerge { mean, sum, min, max };

/// The handle of a few values for each block, such as a timer, a flag or a cost. They follow
/// remeshes, and checkpoints keep them. Like a Field, it holds no data, is cheap to copy, compares
/// by identity, and stays on the host.
class BlockField {
 public:
  /// Throws an Error if a Field could not have the name, or there is no component.
  explicit BlockField(std::string name, BlockMerge merge = BlockMerge::mean, int components = 1)
      : declaration_(std::move(name), {.components = components}), merge_(merge) {}

  const std::string& name() const { return declaration_.name(); }
  BlockMerge merge() const { return merge_; }
  int components() const { return declaration_.components(); }

  const Field& declaration(detail::Internal) const { return declaration_; }

  friend bool operator==(const BlockField&, const BlockField&) = default;

 private:
  Field declaration_;
  BlockMerge merge_;
};

}  // namespace meshpack
