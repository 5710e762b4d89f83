#include <meshpack/exchange/mailbox.hpp>

namespace meshpack::detail {

void Mailbox::reserve(const Stream& stream, const TransferPlan& plan, int variables) {
  plan_ = &plan;
  const auto in_bytes = [&](const std::vector<TransferPlan::Message>& messages) {
    std::vector<Transport::Message> sized;
    sized.reserve(messages.size());
    for (const TransferPlan::Message& message : messages)
      sized.push_back({message.rank, message.cells * variables * sizeof(Real)});
    return sized;
  };
  transport_.reserve(stream, in_bytes(plan.sends()), in_bytes(plan.receives()));
}

void Mailbox::send(const Stream& stream, const Producer& produce) {
  if (transport_.idle()) return;
  produce(stream, plan_->packing(), reinterpret_cast<Real*>(transport_.begin(stream)));
  transport_.send(stream);
}

Task<> Mailbox::post() {
  while (!try_post()) co_await transport_.written();
}

Task<> Mailbox::receive(const Stream& stream, int message, const Pack& pack) {
  co_await post();
  co_await transport_.arrival(message);
  // Unpacking only reads the buffer.
  auto* const bytes = const_cast<std::byte*>(transport_.take(stream, message));
  copy_transfers(stream, plan_->receives()[message].unpacking,
                 {pack, reinterpret_cast<Real*>(bytes)});
}

Task<> Mailbox::close(const Stream& stream) {
  if (transport_.idle()) co_return;
  co_await post();
  for (Request& request : transport_.close(stream)) co_await request;
}

Task<> Mailbox::finish(const Stream& stream, const Pack& pack) {
  for (int message = 0; message < std::ssize(plan_->receives()); ++message)
    co_await receive(stream, message, pack);
  co_await close(stream);
}

}  // namespace meshpack::detail
