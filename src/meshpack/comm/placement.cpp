#include <algorithm>

#include <meshpack/comm/placement.hpp>
#include <meshpack/exec/device_limits.hpp>
#include <meshpack/exec/stream.hpp>

namespace meshpack {

int device_for_rank(const Communicator& ranks) {
  const int place = ranks.node().rank();  // first, since counting may throw on some ranks only
  return place % device_count();
}

bool detail::is_whole_job(const Communicator& ranks) {
  int processes = 1;
#if MESHPACK_HAS_MPI
  int started = 0;
  MPI_Initialized(&started);
  if (started != 0) MPI_Comm_size(MPI_COMM_WORLD, &processes);
#endif
  return ranks.size() == processes;
}

int detail::ranks_sharing_device(const Communicator& ranks) {
  const DeviceId& mine = this_device().id;
  return static_cast<int>(std::ranges::count(ranks.node().all_gather<DeviceId>({&mine, 1}), mine));
}

}  // namespace meshpack
