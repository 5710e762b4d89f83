#include <meshpack/exchange/transfer.hpp>

namespace meshpack::detail {

/// The ghosts beyond an x1 face are short rows, each of them a cache miss on a CPU. With their
/// length fixed, the loop is small enough for many misses to overlap.
template <int Length = 1>
MESHPACK_INLINE bool copy_if_thin(const Patch& from, const Patch& to, const Index3& extent) {
  if (extent[0] != Length) {
    if constexpr (Length < 4) {
      return copy_if_thin<Length + 1>(from, to, extent);
    } else {
      return false;
    }
  }
  for (int k = 0; k < extent[2]; ++k) {
    for (int j = 0; j < extent[1]; ++j) {
      MESHPACK_UNROLL
      for (int i = 0; i < Length; ++i) to[{i, j, k}] = from[{i, j, k}];
    }
  }
  return true;
}

struct CopyTransfer {
  Endpoints endpoints;

  MESHPACK_INLINE void operator()(const Team& team, const Transfer& transfer) const {
    const Box box{{}, transfer.extent};
    const int step = placements(endpoints.pack.centering());
    for (int variable = step > 1 ? transfer.axis : 0; variable < endpoints.pack.variables();
         variable += step) {
      const Patch from = endpoints.patch(transfer, transfer.from, variable);
      const Patch to = endpoints.patch(transfer, transfer.to, variable);
      if (!to.data) continue;
      if constexpr (device_is_host) {
        if (from.data && copy_if_thin(from, to, transfer.extent)) continue;
      }
      for_each_index(team, box,
                     [&](const Index3& index) { to[index] = from.data ? from[index] : 0; });
    }
  }
};

TransferRange range_of(std::span<const Transfer> transfers, const Transfer* first) {
  std::int64_t cells = 0;
  for (const Transfer& one : transfers) cells += Box{{}, one.extent}.size();
  const auto count = static_cast<int>(transfers.size());
  return {first, count, static_cast<int>(cells / max(count, 1))};
}

void copy_transfers(const Stream& stream, const TransferRange& transfers,
                    const Endpoints& endpoints) {
  for_each_transfer(stream, "meshpack: copy boxes", transfers, CopyTransfer{endpoints});
}

}  // namespace meshpack::detail
