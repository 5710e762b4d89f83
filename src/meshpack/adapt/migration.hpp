#pragma once

#include <map>

#include <meshpack/exchange/exchanger.hpp>

namespace meshpack::detail {

/// Moves all fields from their mesh to a successor, in one message to each peer for each centring.
/// Blocks that stay on their rank keep their slots; the values of the others pass through buffers,
/// so that the old blocks' slots can be reused at once.
class Migration {
 public:
  explicit Migration(Exchanger& exchanger) : exchanger_(exchanger) {}

  /// `change` leads from the present mesh's tree to that of `next`. Collective.
  void run(const Stream& stream, const Mesh& next, const TreeChange& change, Real time,
           bool keep_values);

 private:
  /// What moves the fields of one centring.
  struct Mover {
    explicit Mover(Network& network) : mailbox(network) {}

    Mailbox mailbox;
    TransferPlan plan;
    DeviceView<Real*> held;
    RefinedBoxes refined;
  };

  Exchanger& exchanger_;
  std::map<Centering, Mover> movers_;
};

}  // namespace meshpack::detail
