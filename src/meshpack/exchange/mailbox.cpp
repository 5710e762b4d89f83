#include <meshpack/comm/staging.hpp>
#include <meshpack/exchange/mailbox.hpp>

namespace meshpack::detail {

Mailbox::Mailbox(Communicator ranks, int tag, bool device_aware_mpi)
    : ranks_(std::move(ranks)), tag_(tag), staged_(messages_are_staged(device_aware_mpi)) {}

void Mailbox::prepare(const Stream& stream, const TransferPlan& plan, int variables) {
  plan_ = &plan;
  variables_ = variables;
  for (const auto& [buffer, cells] :
       {std::pair(&outgoing_, plan.sends().cells), std::pair(&incoming_, plan.receives().cells)}) {
    grow_to(stream, buffer->device, "messages", cells * variables);
    if (staged_) grow_to(stream, buffer->staging, "staged messages", cells * variables);
  }
}

std::span<std::byte> Mailbox::wire(const Buffer& buffer,
                                   const TransferPlan::Message& message) const {
  Real* const values = staged_ ? buffer.staging.data() : buffer.device.data();
  return std::as_writable_bytes(
      std::span(values + message.offset * variables_, message.cells * variables_));
}

void Mailbox::send(const Stream& stream, const Producer& produce) {
  if (!has_messages()) return;
  // With this, `packed_` also says that the last round has let go of the incoming buffer.
  stream.wait_for(unpacked_);
  produce(stream, plan_->packing(), outgoing_.device.data());
  if (staged_) {
    copy_bytes(stream, outgoing_.staging.data(), outgoing_.device.data(),
               plan_->sends().cells * variables_ * sizeof(Real));
  }
  packed_.record(stream);
  posted_ = false;
}

bool Mailbox::try_post() {
  if (posted_ || !packed_.ready()) return posted_;
  posted_ = true;
  receives_.clear();
  sends_.clear();
  for (const TransferPlan::Message& message : plan_->receives().each) {
    receives_.push_back(ranks_.receive(wire(incoming_, message), message.rank, tag_));
  }
  for (const TransferPlan::Message& message : plan_->sends().each) {
    sends_.push_back(ranks_.send(wire(outgoing_, message), message.rank, tag_));
  }
  return true;
}

Task<> Mailbox::post() {
  while (!try_post()) co_await packed_;
}

Task<> Mailbox::receive(const Stream& stream, int message, const Pack& pack) {
  co_await post();
  co_await receives_[message];
  const TransferPlan::Message& layout = plan_->receives().each[message];
  if (staged_) {
    const std::span<std::byte> bytes = wire(incoming_, layout);
    copy_bytes(stream, incoming_.device.data() + layout.offset * variables_, bytes.data(),
               bytes.size());
  }
  copy_transfers(stream, layout.unpacking, {pack, incoming_.device.data()});
}

Task<> Mailbox::close(const Stream& stream) {
  if (!has_messages()) co_return;
  unpacked_.record(stream);
  co_await post();
  for (Request& request : sends_) co_await request;
}

Task<> Mailbox::finish(const Stream& stream, const Pack& pack) {
  for (int message = 0; message < incoming_messages(); ++message)
    co_await receive(stream, message, pack);
  co_await close(stream);
}

}  // namespace meshpack::detail
