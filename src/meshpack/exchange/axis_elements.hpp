#pragma once

#include <span>
#include <vector>

#include <meshpack/comm/transport.hpp>
#include <meshpack/exchange/transfer.hpp>
#include <meshpack/exec/table.hpp>
#include <meshpack/mesh/poles.hpp>
#include <meshpack/task/coroutine.hpp>

// The faces and edges that lie in the axis at a pole. All cells round the axis share the edge along
// it, which gets the mean of their values. A face there has no area, so no curl can set it; it gets
// the mean of the next face and of the one across the axis.
//
// Each block has a *slab* of the values that go into those means. Every rank with a block in a ring
// gathers all of the ring's slabs, and so adds them in the order of φ, whatever the partition.

namespace meshpack::detail {

/// Where the slabs of one centring go on one mesh.
class AxisPlan {
 public:
  /// One of this rank's blocks, in a ring.
  struct Member {
    int block;
    int ring;   ///< where its ring starts in the list of places
    int count;  ///< of the ring's blocks
    int turn;   ///< its own number among them
    bool upper;
  };

  /// For cells and nodes it is empty.
  void rebuild(const Stream& stream, const Mesh& mesh, Centering centering,
               std::span<const Ring> rings);
  void make_visible(const Stream& stream) const;

 private:
  friend class AxisMeans;
  /// So many slabs go to or come from a rank.
  struct Message {
    int rank;
    int slabs;
  };

  int slab_size_ = 0;
  std::vector<Message> sends_;
  std::vector<Message> receives_;  // which are gathered back to back, after the members' slabs
  Table<Transfer> transfers_{"slabs beside an axis"};
  TransferRange keeping_{};
  TransferRange packing_{};
  Table<Member> members_{"blocks beside an axis"};
  Table<int> places_{"places of slabs"};  // for each ring and block, among the gathered ones
};

/// Sets a pack's faces or edges in the axis. Doing so twice changes no bit.
class AxisMeans {
 public:
  /// Collective.
  explicit AxisMeans(Network& network) : transport_(network) {}

  Transport* transport() { return &transport_; }
  /// For `Transport::connect`. The plan must outlive the runs that use it.
  void reserve(const Stream& stream, const AxisPlan& plan, int variables);
  Task<> run(const Stream& stream, const Pack& pack);

 private:
  Task<> gather(const Stream& stream, const Pack& pack);

  Transport transport_;
  const AxisPlan* plan_ = nullptr;
  std::size_t slab_values_ = 0;  // of all variables
  DeviceView<Real*> gathered_;
};

}  // namespace meshpack::detail
