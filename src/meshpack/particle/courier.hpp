#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <meshpack/comm/communicator.hpp>
#include <meshpack/comm/staging.hpp>
#include <meshpack/exec/stream.hpp>

namespace meshpack::detail {

/// Carries records of 64-bit words between the devices of any ranks, which need not know beforehand
/// who sends to them. A round is `announce`, `reserve`, a kernel that fills `outgoing`, `deliver`.
class Courier {
 public:
  /// Collective.
  explicit Courier(const Communicator& ranks) : ranks_(ranks.duplicate()) {}

  /// Takes the count of records for each rank, and returns how many will arrive. Collective.
  std::int64_t announce(std::span<const std::int64_t> counts);
  /// Grows the buffers. Not collective.
  void reserve(const Stream& stream, int words_per_record);
  /// Device memory for the records, in the order of the ranks that they go to.
  std::int64_t* outgoing() const { return outgoing_.device.data(); }
  /// Returns what has arrived, for work on `stream`, which must have ended before the next round's
  /// `deliver`. Collective; waits for the stream if there is anything to send.
  const std::int64_t* deliver(const Stream& stream);

 private:
  struct Parcel {
    int from;
    int to;
    std::int64_t records;
  };

  struct Side {
    std::vector<Parcel> parcels;
    std::size_t bytes = 0;
    DeviceView<std::int64_t*> device;
    PinnedView<std::int64_t*> staging;
  };

  /// Starts the messages of one side.
  void post(const Side& side, std::vector<Request>& requests) const;

  Communicator ranks_;
  bool staged_ = messages_are_staged(false);
  std::size_t record_bytes_ = 0;
  Side outgoing_;
  Side incoming_;
};

}  // namespace meshpack::detail
