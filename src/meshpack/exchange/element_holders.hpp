#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include <meshpack/exchange/transfer_plan.hpp>

// Several blocks can hold one face, edge or node. Its *owner* is the finest of them, and among
// equals the one that lies highest, along x3 first. That depends on no partition.

namespace meshpack::detail {

/// Elements of one block that are best taken from another.
struct Share {
  int holder;     ///< a place in the list of holders
  int component;  ///< below `placements(centering)`
  Box box;
};

/// Deals out elements of block `to`, each to the foremost of the `holders` that has it.
void deal_out(const BlockShape& shape, Centering centering, int component, const BlockKey& to,
              std::vector<Box> wanted, std::span<const PlacedBlock> holders,
              std::vector<Share>& shares);

/// How far a fill reaches beyond a block's own elements.
enum class Depth {
  none,
  one_layer,  ///< along the axes on which a component is not staggered
  all
};

/// A component's own elements, and its ghosts to that depth.
Box reach_of(const BlockShape& shape, Centering centering, int component, Depth depth);

/// Finds where the elements around blocks come from. Meshes repeat few arrangements of neighbours,
/// so it works each out once.
class ElementSources {
 public:
  /// Adds the transfers into a block: from the owners of its own elements to `shared`, and from the
  /// holders of its ghosts to `direct` and `prolonged`. Null lists are left out. One object serves
  /// one centring and depth.
  void add(const BlockShape& shape, const Topology::Neighbors& block, Centering centering,
           Depth depth, TransferList* shared, TransferList& direct, TransferList* prolonged);

 private:
  struct Arrangement {
    std::vector<Share> own;
    std::vector<Share> ghosts;
  };

  std::unordered_map<std::uint64_t, Arrangement> known_;
  std::vector<Index3> directions_;
  std::vector<PlacedBlock> holders_;
};

}  // namespace meshpack::detail
