#pragma once

#include <functional>

#include <meshpack/comm/transport.hpp>
#include <meshpack/exchange/transfer_plan.hpp>
#include <meshpack/task/coroutine.hpp>

namespace meshpack::detail {

/// Queues the kernels that carry out some transfers, whose buffer ends are in `buffer`.
using Producer = std::function<void(const Stream&, const TransfersByKind&, Real* buffer)>;

/// Writes one plan's messages into a Transport, and awaits and unpacks those that come in. A round
/// is `send`, then `receive` for each incoming message in any order, then `close`; `finish` is the
/// last two.
class Mailbox {
 public:
  /// Collective.
  explicit Mailbox(Network& network) : transport_(network) {}

  Transport* transport() { return &transport_; }
  /// For `Transport::connect`. The plan must outlive the rounds that use it.
  void reserve(const Stream& stream, const TransferPlan& plan, int variables);

  /// Queues the packing. No message starts before `post`, which every later step calls.
  void send(const Stream& stream, const Producer& produce);
  Task<> post();
  bool try_post() { return transport_.try_post(); }
  /// Awaits the plan's n-th incoming message, and queues its unpacking into `pack`.
  Task<> receive(const Stream& stream, int message, const Pack& pack);
  /// Awaits the sends. `stream` must be ordered after all unpacking.
  Task<> close(const Stream& stream);
  Task<> finish(const Stream& stream, const Pack& pack);

 private:
  Transport transport_;
  const TransferPlan* plan_ = nullptr;
};

}  // namespace meshpack::detail
