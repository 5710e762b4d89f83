#pragma once

#include <vector>

#include <meshpack/exchange/exchanger.hpp>

namespace meshpack::detail {

/// Moves all fields from their mesh to a successor, in one message to each peer. Blocks that stay
/// on their rank keep their slots; the values of the others pass through buffers, so that the old
/// blocks' slots can be reused at once.
class Migration {
 public:
  explicit Migration(Exchanger& exchanger)
      : exchanger_(exchanger), mailbox_(exchanger.new_mailbox()) {}

  /// `origins` is as in ChangedTree. Collective.
  void run(const Stream& stream, const Mesh& next, const std::vector<int>& origins, Real time,
           bool keep_values);

 private:
  Exchanger& exchanger_;
  Mailbox mailbox_;
  TransferPlan plan_;
  DeviceView<Real*> held_;
};

}  // namespace meshpack::detail
