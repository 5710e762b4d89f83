#include <algorithm>

#include <meshpack/comm/transport.hpp>
#include <meshpack/exec/memory.hpp>

namespace meshpack::detail {

void Transport::connect(const Communicator& ranks, std::initializer_list<Transport*> transports,
                        const std::function<void()>& reserve_all) {
  ranks.agree(reserve_all);
  if (!(*transports.begin())->network_->shares_memory_anywhere()) return;
  std::vector<std::vector<Location>> locations;
  for (const Transport* transport : transports)
    locations.push_back(transport->exchange_locations());
  // No rank goes on, and perhaps frees its memory, before all have mapped it.
  ranks.agree([&] {
    auto next = locations.begin();
    for (Transport* transport : transports) transport->map(*next++);
  });
}

void Transport::reserve(const Stream& stream, std::span<const Message> sends,
                        std::span<const Message> receives) {
  // Once the ranks have agreed, peers write again what this rank may still be reading.
  if (!memory_of_.empty()) read_.wait();
  const bool staged = network_->staged();
  const auto lay_out = [&](std::span<const Message> messages, std::span<const Message> others,
                           std::vector<Leg>& legs, std::vector<int>& one_way) {
    legs.clear();
    one_way.clear();
    std::size_t bytes = 0;
    for (const Message& message : messages) {
      const bool shared = network_->shares_memory_with(message.rank);
      legs.push_back({message.rank, message.bytes, bytes, shared});
      bytes += message.bytes;
      if (shared && !std::ranges::binary_search(others, message.rank, {}, &Message::rank))
        one_way.push_back(message.rank);
    }
    return bytes;
  };
  outgoing_bytes_ = lay_out(sends, receives, sends_, only_sent_to_);
  const std::size_t incoming_bytes = lay_out(receives, sends, receives_, only_received_from_);
  second_half_ = true;  // until the first round begins

  if (own_memory_ || std::ranges::any_of(sends_, &Leg::shared)) {
    const std::size_t had = own_memory_ ? own_memory_->address().bytes : 0;
    if (!own_memory_ || 2 * outgoing_bytes_ > had) {
      // If it has grown once, it will again. Each half starts on a page.
      const std::size_t half = (outgoing_bytes_ + (had > 0 ? outgoing_bytes_ / 2 : 0)) | 4095;
      own_memory_.reset();
      own_memory_ = std::make_unique<SharedMemory>(2 * (half + 1));
    }
  } else if (staged) {
    grow_to(stream, outgoing_.staging, "staged messages", outgoing_bytes_);
  }
  if (staged || !own_memory_) grow_to(stream, outgoing_.device, "messages", outgoing_bytes_);
  const bool uses_mpi = !std::ranges::all_of(receives_, &Leg::shared);
  if (staged || uses_mpi) grow_to(stream, incoming_.device, "messages", incoming_bytes);
  if (staged && uses_mpi) grow_to(stream, incoming_.staging, "staged messages", incoming_bytes);
}

std::vector<Transport::Location> Transport::exchange_locations() const {
  const Communicator& ranks = network_->ranks();
  std::vector<Location> theirs(receives_.size());
  std::vector<Location> ours(sends_.size());
  std::vector<Request> requests;
  for (std::size_t n = 0; n < receives_.size(); ++n) {
    if (!receives_[n].shared) continue;
    requests.push_back(
        ranks.receive(std::as_writable_bytes(std::span(&theirs[n], 1)), receives_[n].rank, tag_));
  }
  for (std::size_t n = 0; n < sends_.size(); ++n) {
    if (!sends_[n].shared) continue;
    ours[n] = {own_memory_->address(), sends_[n].offset};
    requests.push_back(ranks.send(std::as_bytes(std::span(&ours[n], 1)), sends_[n].rank, tag_));
  }
  for (Request& request : requests) request.wait();
  return theirs;
}

void Transport::map(std::span<const Location> locations) {
  for (std::size_t n = 0; n < receives_.size(); ++n) {
    Leg& leg = receives_[n];
    if (!leg.shared) continue;
    const auto& [address, offset] = locations[n];
    std::unique_ptr<SharedMemory>& memory = memory_of_[leg.rank];
    if (!memory || memory->address() != address) memory = std::make_unique<SharedMemory>(address);
    leg.source = memory->data() + offset;
    leg.second = address.bytes / 2;
  }
}

std::vector<Transport::Message> Transport::announce(const Communicator& ranks,
                                                    std::span<const Message> sends) {
  struct Announcement {
    int from;
    int to;
    std::size_t bytes;
  };
  std::vector<Announcement> own;
  for (const Message& message : sends) own.push_back({ranks.rank(), message.rank, message.bytes});
  std::vector<Message> receives;
  for (const Announcement& one : ranks.all_gather<Announcement>(own)) {
    if (one.to == ranks.rank()) receives.push_back({one.from, one.bytes});
  }
  return receives;
}

std::byte* Transport::outgoing_wire() const {
  if (own_memory_) return own_memory_->data() + second_half_ * own_memory_->address().bytes / 2;
  return network_->staged() ? outgoing_.staging.data() : outgoing_.device.data();
}

std::byte* Transport::begin(const Stream& stream) {
  // With this, `written_` also says that the last round has let go of what came in.
  stream.wait_for(read_);
  second_half_ = !second_half_;
  return network_->staged() ? outgoing_.device.data() : outgoing_wire();
}

void Transport::send(const Stream& stream) {
  written_.record(stream);
  if (network_->staged()) {
    const Stream& copies = network_->copies_out();
    copies.wait_for(written_);
    copy_bytes(copies, outgoing_wire(), outgoing_.device.data(), outgoing_bytes_);
    written_.record(copies);
  }
  posted_ = false;
}

bool Transport::try_post() {
  if (posted_ || !written_.ready()) return posted_;
  posted_ = true;
  arrivals_.clear();
  others_.clear();
  const Communicator& ranks = network_->ranks();
  const auto part = [](std::byte* buffer, const Leg& leg) {
    return leg.shared ? std::span<std::byte>() : std::span(buffer + leg.offset, leg.bytes);
  };
  std::byte* const wire = network_->staged() ? incoming_.staging.data() : incoming_.device.data();
  for (const Leg& leg : receives_)
    arrivals_.push_back(ranks.receive(part(wire, leg), leg.rank, tag_));
  for (const Leg& leg : sends_)
    others_.push_back(ranks.send(part(outgoing_wire(), leg), leg.rank, tag_));
  for (const int rank : only_sent_to_) others_.push_back(ranks.receive({}, rank, tag_));
  for (const int rank : only_received_from_) others_.push_back(ranks.send({}, rank, tag_));
  return true;
}

const std::byte* Transport::take(const Stream& stream, int message) {
  const Leg& leg = receives_[message];
  const std::byte* const wire =
      leg.shared
          ? leg.source + second_half_ * leg.second
          : (network_->staged() ? incoming_.staging.data() : incoming_.device.data()) + leg.offset;
  if (!network_->staged()) return wire;
  // The round has been posted, so the last one has let go of the buffer.
  copy_bytes(network_->copies_in(), incoming_.device.data() + leg.offset, wire, leg.bytes);
  copied_.record(network_->copies_in());
  stream.wait_for(copied_);
  return incoming_.device.data() + leg.offset;
}

std::span<Request> Transport::close(const Stream& stream) {
  read_.record(stream);
  return others_;
}

}  // namespace meshpack::detail
