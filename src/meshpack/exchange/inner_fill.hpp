#pragma once

#include <meshpack/exchange/inner_blocks.hpp>
#include <meshpack/field/pack.hpp>

namespace meshpack::detail {

/// Fills all ghost cells of the inner blocks on a GPU, which then need no transfers. Threads take
/// the ghosts in the order of memory, and so write the end of one row and the start of the next as
/// one sector. A CPU is faster with transfers.
class InnerFill {
 public:
  void rebuild(const Stream& stream, const Mesh& mesh);
  void make_visible(const Stream& stream) const;
  /// Queues one kernel for a pack of cell fields, unless it was never built.
  void run(const Stream& stream, const Pack& pack) const;

  struct Ghost {
    int place;      ///< in an array
    int direction;  ///< as InnerBlocks counts them
    int source;     ///< the place in that neighbour's
  };

 private:
  Table<int> neighbors_{"inner blocks"};
  Table<int> blocks_{"inner blocks"};
  Table<Ghost> ghosts_{"places of ghosts"};
};

}  // namespace meshpack::detail
