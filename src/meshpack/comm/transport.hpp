#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include <meshpack/comm/network.hpp>
#include <meshpack/comm/shared_memory.hpp>
#include <meshpack/exec/event.hpp>

namespace meshpack::detail {

/// Carries one message to and from each of some ranks, from device memory to device memory, round
/// after round: ghosts, the blocks of a remesh and particles alike. Only `finish` waits, so
/// callers may block or await as suits them.
///
/// A round is `begin`, kernels that write the messages, `send`, `try_post` until it succeeds,
/// `arrival` and `take` for each incoming message in any order, and `close`.
///
/// Between the ranks of a node, MPI carries only an empty notice, and the receiver reads the
/// message where the sender left it. Such a pair always exchanges notices both ways, and a notice
/// also says that the last round's message has been read. Two buffers in turn then suffice.
class Transport {
 public:
  struct Message {
    int rank;
    std::size_t bytes;
  };

  /// The network must outlive it. Collective.
  explicit Transport(Network& network) : network_(&network), tag_(network.new_tag()) {}

  /// Readies transports of one network for new messages. `reserve_all` calls `reserve` on each, and
  /// may take other memory; it is run as by `ranks.agree`. Collective.
  static void connect(const Communicator& ranks, std::initializer_list<Transport*> transports,
                      const std::function<void()>& reserve_all);
  /// Each list is in the order of ranks.
  void reserve(const Stream& stream, std::span<const Message> sends,
               std::span<const Message> receives);
  /// What the other ranks send to this one, where that cannot be known beforehand. Collective.
  static std::vector<Message> announce(const Communicator& ranks, std::span<const Message> sends);

  /// If so, a round does nothing, and may be left out.
  bool idle() const { return sends_.empty() && receives_.empty(); }
  /// Where kernels on `stream` write the messages, back to back.
  std::byte* begin(const Stream& stream);
  void send(const Stream& stream);
  /// Starts the messages if the device has reached `written`, and says whether they have started.
  /// A rank must get here before it waits for anything that its peers do after receiving.
  bool try_post();
  const Event& written() const { return written_; }
  Request& arrival(int message) { return arrivals_[message]; }
  /// A message that has arrived, for work on `stream`.
  const std::byte* take(const Stream& stream, int message);
  /// `stream` must be ordered after all such work. The round ends once these requests complete.
  std::span<Request> close(const Stream& stream);
  /// All that follows `send`, for a caller that blocks. It calls `unpack(message, bytes)` for each.
  template <class Unpack>
  void finish(const Stream& stream, const Unpack& unpack) {
    while (!try_post()) written_.wait();
    for (int n = 0; n < std::ssize(receives_); ++n) {
      arrival(n).wait();
      unpack(n, take(stream, n));
    }
    for (Request& request : close(stream)) request.wait();
  }

 private:
  struct Leg {
    int rank;
    std::size_t bytes;
    std::size_t offset;  // in this rank's buffers
    bool shared;
    const std::byte* source =
        nullptr;             // of a shared one that comes in: in the sender's first buffer
    std::size_t second = 0;  // and how far on its second is
  };
  struct Buffers {
    DeviceView<std::byte*> device;
    PinnedView<std::byte*> staging;
  };
  /// Where a shared message will be.
  struct Location {
    SharedMemory::Address memory;
    std::size_t offset;
  };

  std::vector<Location> exchange_locations() const;
  void map(std::span<const Location> locations);
  /// Where this round's messages are when they leave.
  std::byte* outgoing_wire() const;

  Network* network_;
  int tag_;
  std::vector<Leg> sends_;
  std::vector<Leg> receives_;
  std::vector<int> only_sent_to_;  // ranks of this node with a message one way only
  std::vector<int> only_received_from_;
  std::size_t outgoing_bytes_ = 0;
  Buffers outgoing_;
  Buffers incoming_;
  std::unique_ptr<SharedMemory> own_memory_;  // in two halves; null unless a send is shared
  std::map<int, std::unique_ptr<SharedMemory>> memory_of_;
  bool second_half_ = false;
  bool posted_ = true;
  Event written_;
  Event copied_;
  Event read_;
  std::vector<Request> arrivals_;
  std::vector<Request> others_;
};

}  // namespace meshpack::detail
