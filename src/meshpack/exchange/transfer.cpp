#include <meshpack/exchange/transfer.hpp>

namespace meshpack::detail {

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
      for_each_index(team, box,
                     [&](const Index3& index) { to[index] = from.data ? from[index] : 0; });
    }
  }
};

void copy_transfers(const Stream& stream, const TransferRange& transfers,
                    const Endpoints& endpoints) {
  for_each_transfer(stream, "meshpack: copy boxes", transfers, CopyTransfer{endpoints});
}

}  // namespace meshpack::detail
