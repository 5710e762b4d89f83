#pragma once

#include <vector>

#include <meshpack/exchange/level_transfer.hpp>
#include <meshpack/exec/table.hpp>

// How staggered fields pass between levels by default. These take any run of fields at once.

namespace meshpack::detail {

/// Queues transfers of the kind `restriction`: means over the fine faces or edges that make up a
/// coarse one, and nodes as they are.
void restrict_elements(const Stream& stream, const TransferRange& transfers,
                       const LevelArguments& arguments);

/// Queues transfers of the kind `prolongation`: minmod slopes within a coarse face or edge, which
/// keep its mean, and linear interpolation between them. It reads one ghost layer of the source.
void prolong_elements(const Stream& stream, const TransferRange& transfers,
                      const LevelArguments& arguments);

/// Boxes of fine cells whose faces have just been prolonged.
class RefinedBoxes {
 public:
  /// Adds the whole coarse cells within a box of one of this rank's blocks.
  void add(const BlockShape& shape, int block, Box cells);
  /// Sends those added since the last call to the device, in place of the earlier ones.
  void upload(const Stream& stream);
  void make_visible(const Stream& stream) const { table_.make_visible(stream); }

  /// Queues a kernel that sets the faces inside each coarse cell from those on its surface, so that
  /// its fine cells all have its divergence (Tóth and Roe 2002).
  void preserve_divergence(const Stream& stream, const Pack& faces,
                           const VariableRange& variables) const;

 private:
  std::vector<Transfer> added_;
  Table<Transfer> table_{"refined boxes"};
  TransferRange range_{};
};

}  // namespace meshpack::detail
