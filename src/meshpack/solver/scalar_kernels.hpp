#pragma once

#include <meshpack/exchange/march.hpp>
#include <meshpack/solver/scalars.hpp>

namespace meshpack::detail {

/// A tile is marched through once for each group.
template <int Depth, int Count, class Metric = CartesianMetric>
struct ScalarGroups {
  using Part = ScalarGroup<Depth, Count, Metric>;
  Stage stage;
  int first;
  int groups;

  MESHPACK_INLINE const Pack& out() const { return stage.out; }
  MESHPACK_INLINE int parts() const { return groups; }
  MESHPACK_INLINE Part part(int n) const { return {stage, first + n * Count}; }
};

template <int Depth, class Metric>
struct AverageScalarFluxes {
  Stage stage;
  Endpoints endpoints;

  MESHPACK_INLINE void operator()(const Team& team, const Transfer& transfer) const {
    for (int n = stage.out.variables() - stage.flow.scalars; n < stage.out.variables(); ++n) {
      const ScalarGroup<Depth, 1, Metric> scalar{stage, n};
      average_fluxes(team, transfer, endpoints, n, [&](const Cell& cell, Axis axis) {
        return flux_by_itself(scalar, cell, axis)[0];
      });
    }
  }
};

/// The scalars' kernels for a stencil of this depth, which is at most 3.
template <int Depth, class Metric>
struct ScalarKernels {
  static void interface_fluxes(const Stream& stream, const Stage& stage,
                               const TransferRange& transfers, const Endpoints& endpoints);
  static void advance(const Stream& stream, const Stage& stage);
};

template <int Depth, class Metric>
void ScalarKernels<Depth, Metric>::interface_fluxes(const Stream& stream, const Stage& stage,
                                                    const TransferRange& transfers,
                                                    const Endpoints& endpoints) {
  for_each_transfer<64>(stream, "meshpack: scalar fluxes at level interfaces", transfers,
                        AverageScalarFluxes<Depth, Metric>{stage, endpoints});
}

template <int Depth, class Metric>
void ScalarKernels<Depth, Metric>::advance(const Stream& stream, const Stage& stage) {
  constexpr int group = 4;
  const int scalars = stage.flow.scalars;
  const int end = stage.out.variables();
  const BlockList all{nullptr, stage.out.blocks()};
  if (scalars >= group)
    march(stream, "meshpack: scalars",
          ScalarGroups<Depth, group, Metric>{stage, end - scalars, scalars / group}, all);
  if (scalars % group > 0)
    march(stream, "meshpack: scalars",
          ScalarGroups<Depth, 1, Metric>{stage, end - scalars % group, scalars % group}, all);
}

// A CPU's are compiled for the program's own processor; a GPU's once, into the library.
#if defined(MESHPACK_CUDA_OR_HIP) && !defined(MESHPACK_CHECKED)
extern template struct ScalarKernels<1, CartesianMetric>;
extern template struct ScalarKernels<2, CartesianMetric>;
extern template struct ScalarKernels<3, CartesianMetric>;
extern template struct ScalarKernels<1, CurvedMetric>;
extern template struct ScalarKernels<2, CurvedMetric>;
extern template struct ScalarKernels<3, CurvedMetric>;
#endif

template <class Method, class Metric>
using ScalarKernelsBeside = ScalarKernels<min(Method::radius + 1, 3), Metric>;

}  // namespace meshpack::detail
