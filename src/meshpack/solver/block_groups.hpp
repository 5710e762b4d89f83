#pragma once

#include <vector>

#include <meshpack/exchange/transfer_plan.hpp>
#include <meshpack/field/fields.hpp>

namespace meshpack::detail {

/// What the update of some blocks must wait for, beyond the start of the ghost fill.
struct GhostNeeds {
  bool levels = false;        ///< the whole fill, and the fluxes at level interfaces
  std::vector<int> messages;  ///< these of the fill's first phase, in rising order

  bool none() const { return !levels && messages.empty(); }
  friend auto operator<=>(const GhostNeeds&, const GhostNeeds&) = default;
};

/// The blocks of one launch.
struct BlockGroup {
  GhostNeeds needs;
  std::vector<int> blocks;
};

/// Groups the blocks on which a field has storage by what they wait for, those that wait for
/// nothing first; with edges and corners, those are the inner ones. A positive `pack_size` is the
/// most blocks in a group. Otherwise a GPU's groups are split only while each still fills it, and
/// on a CPU all the rest wait for the whole fill.
std::vector<BlockGroup> group_blocks(Fields& fields, const Field& field,
                                     const std::vector<TransferPlan::Message>& messages,
                                     Reach reach, int pack_size);

}  // namespace meshpack::detail
