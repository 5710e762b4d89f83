#include <cstdlib>

#include <meshpack/comm/staging.hpp>
#include <meshpack/core/spaces.hpp>

namespace meshpack::detail {

bool messages_are_staged(bool device_aware_mpi) {
  return (!device_is_host && !device_aware_mpi) || std::getenv("MESHPACK_STAGE_MESSAGES");
}

}  // namespace meshpack::detail
