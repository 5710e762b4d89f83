#pragma once

#include <array>
#include <map>
#include <vector>

#include <meshpack/exchange/transfer.hpp>
#include <meshpack/exec/table.hpp>

namespace meshpack::detail {

/// A block and where it lies; across a periodic end, where its image lies.
struct PlacedBlock {
  int id;
  BlockKey key;
};

/// Collects the boxes that one phase moves from the blocks of one mesh to those of the same or
/// another. The two ranks of a message must add its boxes in the same order; boxes that do not
/// concern this rank are ignored.
class TransferList {
 public:
  /// Empties it, and keeps its memory. The meshes must live until the plan is built.
  void start(const Mesh& source, const Mesh& destination);

  /// Adds again what the blocks from `first` up to `last` got from this rank's before `start`, with
  /// all blocks renumbered. The runs, like the boxes, must come in the order of their blocks.
  void carry_over(int first, int last, std::span<const int> successors);

  /// Fills what `from` covers of a box on `to`, by copy, restriction or prolongation.
  void add(const PlacedBlock& from, const PlacedBlock& to, const Box& box);
  /// The same for one component's faces, edges or nodes, all of which `from` holds.
  void add_elements(const PlacedBlock& from, const PlacedBlock& to, const Box& box, int component);
  /// Copies into such a box from a block of the same level, whose indices are greater by `shift`.
  void add_shifted(int from, int to, const Box& box, int component, const Index3& shift);
  /// Puts the mean flux through a finer neighbour's face into the first ghost layer beyond a face
  /// of `to`.
  void add_flux(const PlacedBlock& from, const PlacedBlock& to, int axis, bool upper);

 private:
  friend class TransferPlan;
  /// The transfers between this rank and one rank.
  struct Route {
    std::array<std::vector<Transfer>, transfer_kinds> by_kind;
    std::int64_t cells = 0;
  };

  Index3 corner_distance(const BlockKey& from, const BlockKey& to) const;
  Box footprint(const BlockKey& finer, const BlockKey& to) const;
  void append(TransferKind kind, const PlacedBlock& from, const PlacedBlock& to, const Box& box,
              int axis, const Index3& shift = {});

  const Mesh* source_ = nullptr;
  const Mesh* destination_ = nullptr;
  BlockShape shape_{};
  Index3 refinement_{};
  Index3 half_block_{};  // on an inactive axis, the whole
  Route local_;
  Route earlier_;                                     // the local one before `start`
  std::array<std::size_t, transfer_kinds> passed_{};  // how far `carry_over` has come in it
  std::map<int, Route> sends_;                        // by rank
  std::map<int, Route> receives_;
};

/// Transfers sorted for one kernel of each kind.
class TransfersByKind {
 public:
  TransferRange& operator[](TransferKind kind) { return ranges_[static_cast<int>(kind)]; }
  const TransferRange& operator[](TransferKind kind) const {
    return ranges_[static_cast<int>(kind)];
  }

 private:
  std::array<TransferRange, transfer_kinds> ranges_{};
};

/// A phase's transfers as one flat list on the device, with one message to and from each peer.
class TransferPlan {
 public:
  struct Message {
    int rank;
    std::int64_t cells;
    TransferRange unpacking;  ///< of an incoming one, whose buffer is that message alone
  };

  /// The list for the next `upload`, empty. The meshes must live until then.
  TransferList& draft(const Mesh& source, const Mesh& destination);
  /// Does not wait for kernels that use the previous plan.
  void upload(const Stream& stream);
  void make_visible(const Stream& stream) const { table_.make_visible(stream); }

  /// From this rank's blocks into the outgoing messages, which lie back to back.
  const TransfersByKind& packing() const { return packing_; }
  const std::vector<Message>& sends() const { return sends_; }
  const std::vector<Message>& receives() const { return receives_; }

  /// Between this rank's blocks. If the two meshes differ, they go into a buffer of `held_cells()`,
  /// and `unholding()` copies them from there.
  const TransfersByKind& local() const { return local_; }
  std::int64_t held_cells() const { return held_cells_; }
  const TransferRange& unholding() const { return unholding_; }

 private:
  TransferList list_;
  Table<Transfer> table_{"transfers"};
  TransfersByKind packing_;
  TransfersByKind local_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  std::int64_t held_cells_ = 0;
  TransferRange unholding_{};
};

}  // namespace meshpack::detail
