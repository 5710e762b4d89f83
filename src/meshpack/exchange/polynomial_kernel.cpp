#include <vector>

#include <meshpack/exchange/polynomial_kernel.hpp>
#include <meshpack/exchange/polynomial_weights.hpp>
#include <meshpack/exec/memory.hpp>

namespace meshpack::detail {

/// The runs of one transfer along one axis, by the index within the transfer.
struct AxisRuns {
  const WeightedRun* first;
  int step;

  MESHPACK_INLINE const WeightedRun& operator[](int index) const { return first[index * step]; }

  // Runs advance with the index, but every other one may be a single element.
  MESHPACK_INLINE int lowest(int lower, int upper) const {
    return min((*this)[lower].first, (*this)[min(lower + 1, upper - 1)].first);
  }
  MESHPACK_INLINE int beyond(int lower, int upper) const {
    const WeightedRun& last = (*this)[upper - 1];
    const WeightedRun& before = (*this)[max(upper - 2, lower)];
    return max(last.first + last.count, before.first + before.count);
  }

  /// The most values along this axis, old or new, in any tile of so many indices.
  MESHPACK_INLINE int widest(int extent, int tile) const {
    int most = tile;
    for (int lower = 0; lower < extent; lower += tile) {
      const int upper = min(lower + tile, extent);
      most = max(most, beyond(lower, upper) - lowest(lower, upper));
    }
    return most;
  }
};

/// Applies a product of one-axis operators. A team gathers what a tile reads into scratch, and
/// passes over it once for each axis: that takes a few sums of 7 terms for each value, not one of
/// 343. The order of each sum is fixed, so the tiles change no bit.
struct PolynomialTransfer {
  static constexpr int capacity = 1920;  // of each of two arrays; a CPU's team may have 32 KiB
  static constexpr std::size_t scratch_bytes = 2 * sizeof(Real) * capacity;

  LevelArguments arguments;
  Vec<3, const WeightedRun*> centred;
  Vec<3, const WeightedRun*> staggered;
  int step;  ///< from one new value's place in the source to the next
  const Transfer* transfers;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Transfer transfer = transfers[team.league_rank()];
    const Pack& pack = arguments.endpoints.pack;
    const Index3 between = stagger(pack.shape(), pack.centering(), transfer.axis);
    Vec<3, AxisRuns> runs;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      runs[axis] = {
          (between[axis] != 0 ? staggered[axis] : centred[axis]) + transfer.from.corner[axis],
          step};
    }
    auto* const scratch =
        static_cast<Real*>(team.team_shmem().get_shmem(std::size_t{scratch_bytes}));
    const Index3 tile = tile_for(transfer.extent, runs);
    Box tiles;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      tiles.upper[axis] = divide_up(transfer.extent[axis], tile[axis]);
    for (int n = transfer.axis; n < arguments.variables; n += placements(pack.centering())) {
      const Patch to =
          arguments.endpoints.patch(transfer, transfer.to, arguments.first_variable + n);
      if (!to.data) return;
      for (int piece = 0; piece < tiles.size(); ++piece) {
        const Index3 lower = times(tiles[piece], tile);
        fill(team, intersection({lower, lower + tile}, {{}, transfer.extent}), runs,
             transfer.from.block, n, scratch, to);
      }
    }
  }

  MESHPACK_INLINE static Index3 tile_for(const Index3& extent, const Vec<3, AxisRuns>& runs) {
    Index3 tile = extent;
    while (runs[0].widest(extent[0], tile[0]) * runs[1].widest(extent[1], tile[1]) *
               runs[2].widest(extent[2], tile[2]) >
           capacity) {
      if (tile[0] > max(tile[1], tile[2])) {
        tile[0] = divide_up(tile[0], 2);
      } else if (tile[1] > tile[2]) {
        tile[1] = divide_up(tile[1], 2);
      } else {
        tile[2] = divide_up(tile[2], 2);
      }
    }
    return tile;
  }

  /// It has the indices of a box.
  struct ScratchArray {
    Real* values;
    Box box;

    MESHPACK_INLINE Index3 strides() const {
      return {1, box.extent()[0], box.extent()[0] * box.extent()[1]};
    }
    MESHPACK_INLINE Real& operator[](const Index3& index) const {
      return values[dot(index - box.lower, strides())];
    }
    /// The box, once an axis has the indices of the tile.
    MESHPACK_INLINE Box after(int axis, const Box& tile) const {
      Box next = box;
      next.lower[axis] = tile.lower[axis];
      next.upper[axis] = tile.upper[axis];
      return next;
    }
  };

  MESHPACK_INLINE void fill(const Team& team, const Box& tile, const Vec<3, AxisRuns>& runs,
                            int block, int component, Real* scratch, const Patch& to) const {
    ScratchArray source{scratch, {}};
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      source.box.lower[axis] = runs[axis].lowest(tile.lower[axis], tile.upper[axis]);
      source.box.upper[axis] = runs[axis].beyond(tile.lower[axis], tile.upper[axis]);
    }
    for_each_index<Iterations::ordered>(team, source.box, [&](const Index3& index) {
      source[index] = arguments.load<1>({block, index}, component)[0];
    });
    team.team_barrier();
    const ScratchArray along_x1{scratch + capacity, source.after(0, tile)};
    const ScratchArray along_x2{scratch, along_x1.after(1, tile)};
    pass<0>(team, runs[0], source, along_x1.box, along_x1);
    pass<1>(team, runs[1], along_x1, along_x2.box, along_x2);
    pass<2>(team, runs[2], along_x2, tile, to);
  }

  template <int Along, class To>
  MESHPACK_INLINE static void pass(const Team& team, const AxisRuns& runs, const ScratchArray& from,
                                   const Box& box, const To& to) {
    const int stride = from.strides()[Along];
    for_each_index<Iterations::ordered>(team, box, [&](const Index3& index) {
      const WeightedRun& run = runs[index[Along]];
      Index3 first = index;
      first[Along] = run.first;
      const Real* const values = &from[first];
      Real sum = run.weights[0] * values[0];
      for (int n = 1; n < run.count; ++n) sum += run.weights[n] * values[n * stride];
      to[index] = sum;
    });
    team.team_barrier();
  }
};

namespace {

template <class Operator>
LevelLauncher launcher_of_runs(const char* label, const Operator& polynomial,
                               const BlockShape& shape, int step) {
  std::vector<WeightedRun> all;
  Vec<6, std::size_t> starts;
  for (int n = 0; n < 6; ++n) {
    const std::vector<WeightedRun> runs = runs_along(polynomial, shape, n % 3, n >= 3);
    starts[n] = all.size();
    all.insert(all.end(), runs.begin(), runs.end());
  }
  const Stream uploading;
  const auto table = allocate<DeviceView<WeightedRun*>>(uploading, "level weights", all.size());
  copy_bytes(uploading, table.data(), all.data(), all.size() * sizeof(WeightedRun));
  uploading.wait();
  return [=](const Stream& stream, const TransferRange& transfers,
             const LevelArguments& arguments) {
    if (transfers.count == 0) return;
    const WeightedRun* const runs = table.data();
    auto policy = teams<128>(stream, transfers.count);
    policy.set_scratch_size(0, Kokkos::PerTeam(PolynomialTransfer::scratch_bytes + 8));
    Kokkos::parallel_for(label, policy,
                         PolynomialTransfer{arguments,
                                            {runs + starts[0], runs + starts[1], runs + starts[2]},
                                            {runs + starts[3], runs + starts[4], runs + starts[5]},
                                            step,
                                            transfers.first});
  };
}

}  // namespace

LevelLauncher polynomial_launcher(const PolynomialRestriction& restriction,
                                  const BlockShape& shape) {
  return launcher_of_runs(restriction_label, restriction, shape, 2);
}

LevelLauncher polynomial_launcher(const PolynomialProlongation& prolongation,
                                  const BlockShape& shape) {
  return launcher_of_runs(prolongation_label, prolongation, shape, 1);
}

}  // namespace meshpack::detail
