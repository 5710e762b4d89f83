#pragma once

#include <map>
#include <vector>

#include <meshpack/exchange/exchanger.hpp>

namespace meshpack::detail {

/// Moves all fields from their mesh to a successor, in one message to each peer for each centring.
/// Blocks that stay on their rank keep their slots; the values of the others pass through buffers,
/// so that the old blocks' slots can be reused at once.
class Migration {
 public:
  explicit Migration(Exchanger& exchanger) : exchanger_(exchanger) {}

  /// `origins` is as in ChangedTree. Collective.
  void run(const Stream& stream, const Mesh& next, const std::vector<int>& origins, Real time,
           bool keep_values);

 private:
  /// What moves the fields of one centring.
  struct Convoy {
    explicit Convoy(Mailbox its_mailbox) : mailbox(std::move(its_mailbox)) {}

    Mailbox mailbox;
    TransferPlan plan;
    DeviceView<Real*> held;
    RefinedBoxes refined;
  };

  Exchanger& exchanger_;
  std::map<Centering, Convoy> convoys_;
};

}  // namespace meshpack::detail
