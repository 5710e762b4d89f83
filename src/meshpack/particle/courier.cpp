#include <algorithm>

#include <meshpack/exec/memory.hpp>
#include <meshpack/particle/courier.hpp>

namespace meshpack::detail {

std::int64_t Courier::announce(std::span<const std::int64_t> counts) {
  outgoing_.parcels.clear();
  for (int to = 0; to < ranks_.size(); ++to) {
    if (counts[to] > 0) outgoing_.parcels.push_back({ranks_.rank(), to, counts[to]});
  }
  incoming_.parcels = ranks_.all_gather<Parcel>(outgoing_.parcels);
  std::erase_if(incoming_.parcels,
                [&](const Parcel& parcel) { return parcel.to != ranks_.rank(); });
  std::int64_t arriving = 0;
  for (const Parcel& parcel : incoming_.parcels) arriving += parcel.records;
  return arriving;
}

void Courier::reserve(const Stream& stream, int words_per_record) {
  record_bytes_ = words_per_record * sizeof(std::int64_t);
  for (Side* side : {&outgoing_, &incoming_}) {
    std::size_t words = 0;
    for (const Parcel& parcel : side->parcels) words += parcel.records * words_per_record;
    side->bytes = words * sizeof(std::int64_t);
    grow_to(stream, side->device, "particle messages", words);
    if (staged_) grow_to(stream, side->staging, "staged particle messages", words);
  }
}

void Courier::post(const Side& side, std::vector<Request>& requests) const {
  auto* next = reinterpret_cast<std::byte*>(staged_ ? side.staging.data() : side.device.data());
  for (const Parcel& parcel : side.parcels) {
    const std::span<std::byte> bytes(next, parcel.records * record_bytes_);
    requests.push_back(parcel.to == ranks_.rank() ? ranks_.receive(bytes, parcel.from, 0)
                                                  : ranks_.send(bytes, parcel.to, 0));
    next += bytes.size();
  }
}

const std::int64_t* Courier::deliver(const Stream& stream) {
  std::vector<Request> requests;
  post(incoming_, requests);
  if (outgoing_.bytes > 0) {
    if (staged_)
      copy_bytes(stream, outgoing_.staging.data(), outgoing_.device.data(), outgoing_.bytes);
    stream.wait();
    post(outgoing_, requests);
  }
  for (Request& request : requests) request.wait();
  if (staged_)
    copy_bytes(stream, incoming_.device.data(), incoming_.staging.data(), incoming_.bytes);
  return incoming_.device.data();
}

}  // namespace meshpack::detail
