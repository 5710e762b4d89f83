#pragma once

#include <cstdint>
#include <vector>

#include <meshpack/solver/repair_tally.hpp>

namespace meshpack::detail {

/// What floors and first-order flux correction have done to one field, since the run began. It is
/// exact, so it depends neither on the ranks nor on when it is read.
struct RepairTotals {
  RepairTally::Counts cells{};  ///< a cell counts once in each stage
  std::vector<ExactSum> added;  ///< to each component's integral
};

/// Owns a tally on the device, and gathers it on the host before it can overflow.
class RepairLedger {
 public:
  RepairLedger(const Stream& stream, int components);

  RepairTally tally() const {
    return {counts_.data(), added_.data(), static_cast<int>(own_.added.size())};
  }
  /// Call it before kernels that may add so many cells to the tally. It seldom waits for `stream`.
  void make_room(const Stream& stream, std::int64_t cells);

  /// Of all ranks. Collective; waits for the device.
  RepairTotals totals(const Stream& stream, const Communicator& ranks);
  /// Goes on from what `totals` gave in an earlier run.
  void resume(const Communicator& ranks, const RepairTotals& earlier);

 private:
  void gather(const Stream& stream);

  DeviceView<RepairTally::Counts*> counts_;
  DeviceView<ExactSum*> added_;
  std::int64_t room_taken_ = 0;
  RepairTotals own_;
};

}  // namespace meshpack::detail
