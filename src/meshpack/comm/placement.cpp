#include <meshpack/comm/placement.hpp>
#include <meshpack/exec/stream.hpp>

namespace meshpack {

int device_for_rank(const Communicator& ranks) { return ranks.node().rank() % device_count(); }

}  // namespace meshpack
