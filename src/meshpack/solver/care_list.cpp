#include <meshpack/exec/device_limits.hpp>
#include <meshpack/solver/care_list.hpp>

namespace meshpack::detail {
namespace {

/// Just enough to keep the device busy.
int few_teams() {
  return device_is_host ? ExecutionSpace().concurrency() : 4 * this_device().limits.multiprocessors;
}

}  // namespace

BlockWork::BlockWork(const Pack& pack, int cells_per_team, const CareList& only)
    : pieces_(pack.shape().interior(), cells_per_team),
      only_(only),
      blocks_(pack.blocks()),
      teams_(PackWork(pack, pack.shape().interior(), cells_per_team).teams()) {
  if (only) teams_ = min(teams_, few_teams());
}

struct ListBlocksNearMarks {
  CareList list;
  NeighborhoodPack marks;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    for (int block = team.league_rank(); block < marks.pack().blocks(); block += team.league_size())
      look_around(team, block);
  }

  MESHPACK_INLINE void look_around(const Team& team, int block) const {
    const BlockShape& shape = marks.pack().shape();
    const Index3 active = shape.refinement() - Index3{1, 1, 1};
    const Box shell{shape.interior().lower - active, shape.interior().upper + active};
    Real sum = 0;
    for (int n = 0; n < all_directions().size(); ++n) {
      const Index3 direction = all_directions()[n];
      const int crossed = dot(direction, direction);
      const Box part = intersection(shell, shape.region(direction));
      if (crossed == 0 || (crossed > 1 && marks.reach() == Reach::faces) || part.size() == 0)
        continue;
      const Real* const first = marks.address({block, part.lower});
      for_each_index<Iterations::ordered>(team, {{}, part.extent()}, [&](const Index3& index) {
        sum += first[dot(index, marks.pack().strides())];
      });
    }
    if (sum > 0) list.raise(block, needs_care);
  }
};

void list_blocks_near_marks(const Stream& stream, const CareList& list,
                            const NeighborhoodPack& marks) {
  const Mesh& mesh = marks.pack().mesh();
  if (mesh.blocks() == 0) return;
  Kokkos::parallel_for("meshpack: list blocks near troubled cells",
                       teams<64>(stream, min(mesh.blocks(), 4 * few_teams())),
                       ListBlocksNearMarks{list, marks});
}

struct CloseCareList {
  CareList list;
  Peak* fastest;

  MESHPACK_INLINE void operator()(std::int64_t block) const {
    const Peak peak = list.peaks[block];
    if (peak != 0 && peak != needs_care) raise_peak(fastest, peak);
    list.peaks[block] = 0;
    if (block == 0) *list.count = 0;
  }
};

void close_care_list(const Stream& stream, const CareList& list, int blocks, Peak* fastest) {
  launch(stream, "meshpack: close the list of blocks", blocks, CloseCareList{list, fastest});
}

}  // namespace meshpack::detail
