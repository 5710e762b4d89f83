#pragma once

#include <functional>
#include <vector>

#include <meshpack/comm/communicator.hpp>
#include <meshpack/exchange/transfer_plan.hpp>
#include <meshpack/exec/event.hpp>
#include <meshpack/task/coroutine.hpp>

namespace meshpack::detail {

/// Queues the kernels that carry out some transfers, whose buffer ends are in `buffer`.
using Producer = std::function<void(const Stream&, const TransfersByKind&, Real* buffer)>;

/// The buffers and requests that carry one plan's messages. A round is `send`, then `receive` for
/// each incoming message in any order, then `close`; `finish` is the last two.
class Mailbox {
 public:
  /// Unless MPI is device-aware, messages pass through pinned host memory.
  Mailbox(Communicator ranks, int tag, bool device_aware_mpi);

  /// Grows the buffers for a plan, which must outlive the rounds that use it.
  void prepare(const Stream& stream, const TransferPlan& plan, int variables);
  int incoming_messages() const { return static_cast<int>(plan_->receives().each.size()); }

  /// Queues the packing. No message starts before `post`, which every later step calls; a rank must
  /// get there before it waits for anything that its peers do after receiving.
  void send(const Stream& stream, const Producer& produce);
  Task<> post();
  /// Posts if the device has finished packing, and says whether the messages have started.
  bool try_post();
  /// Awaits the plan's n-th incoming message, and queues its unpacking into `pack`.
  Task<> receive(const Stream& stream, int message, const Pack& pack);
  /// Awaits the sends. `stream` must be ordered after all unpacking.
  Task<> close(const Stream& stream);
  Task<> finish(const Stream& stream, const Pack& pack);

 private:
  struct Buffer {
    DeviceView<Real*> device;
    PinnedView<Real*> staging;
  };

  /// The bytes that MPI reads or writes for a message.
  std::span<std::byte> wire(const Buffer& buffer, const TransferPlan::Message& message) const;
  bool has_messages() const { return plan_->sends().cells + plan_->receives().cells > 0; }

  Communicator ranks_;
  int tag_;
  bool staged_;
  const TransferPlan* plan_ = nullptr;
  int variables_ = 0;
  bool posted_ = true;
  Buffer outgoing_;
  Buffer incoming_;
  Event packed_;
  Event unpacked_;
  std::vector<Request> sends_;
  std::vector<Request> receives_;
};

}  // namespace meshpack::detail
