#include <meshpack/elliptic/images.hpp>

namespace meshpack::detail::mg {
namespace {

/// Each child gets its parent's value, a step along each axis, and a twist in each plane. Of other
/// patches, only faces are read.
template <bool Stored>
struct Prolong {
  Grid coarse;
  const Real* from;
  Images images;
  Grid fine;
  Real* to;
  bool is_correction;

  MESHPACK_INLINE void operator()(const Row& row, int first, int end) const {
    const ImageJob job = images.jobs.first[row.patch];
    const Index3 extent = images.extent(job);
    if (row.j >= extent[1] || row.k >= extent[2]) return;
    const Row parents{job.coarse, job.corner[1] + row.j, job.corner[2] + row.k};
    const RowOperator<Stored> stencil(coarse, from, parents);
    const bool adds = is_correction && job.message < 0;
    for (int n = first; n < min(end, extent[0]); ++n) {
      const Box children = images.children(job, n, row.j, row.k);
      const int i = job.corner[0] + n;
      const Vec<2> steps[]{steps_along<0>(stencil, parents, i, children),
                           steps_along<1>(stencil, parents, i, children),
                           steps_along<2>(stencil, parents, i, children)};
      const Index3& at = children.lower;
      const Index3 count = children.extent();
      const Vec<3> twists = Stored && is_correction ? Vec<3>{} : twists_at(parents, i, count);
      Real* const child =
          at[0] + (job.message >= 0 ? images.in_message(job, images.cells, at[1], at[2])
                                    : to + fine.layout(job.fine, {0, at[1], at[2]}));
      const Real parent = stencil.u(i);
      Real values[8]{};
      const auto for_each_child = [&](const auto& visit) {
        MESHPACK_UNROLL
        for (int m = 0; m < 8; ++m) {
          const Index3 half{m % 2, m / 2 % 2, m / 4};
          if (half[0] < count[0] && half[1] < count[1] && half[2] < count[2])
            visit(values[m], child[dot(half, fine.layout.strides)], half);
        }
      };
      // All loads come before any store, so that they overlap.
      for_each_child([&](Real& value, const Real& old, const Index3&) { value = adds ? old : 0; });
      for_each_child([&](const Real& old, Real& value, const Index3& half) {
        Real change = 0;
        MESHPACK_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          const bool alike = half[(axis + 1) % 3] == half[(axis + 2) % 3];
          change += steps[axis][half[axis]] + (alike ? twists[axis] : -twists[axis]);
        }
        value = old + (parent + change);
      });
    }
  }

  /// What the mixed derivative across each axis adds to a child. Without it, smoothing would turn
  /// the error of a first guess into a smooth one of first order. Across a jump in b it would harm.
  MESHPACK_INLINE Vec<3> twists_at(const Row& row, int i, const Index3& children) const {
    const Real* const own = from + (row.first(coarse.layout) + i);
    int steps[3][2];
    Vec<3> shares;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const bool has_lower = !row.touches(coarse, 2 * axis, i);
      const bool has_upper = !row.touches(coarse, 2 * axis + 1, i);
      steps[axis][0] = has_lower ? -coarse.layout.strides[axis] : 0;
      steps[axis][1] = has_upper ? coarse.layout.strides[axis] : 0;
      shares[axis] = children[axis] < 2 ? 0 : has_lower && has_upper ? 0.125 : 0.25;
    }
    Vec<3> twists;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int* const p = steps[(axis + 1) % 3];
      const int* const q = steps[(axis + 2) % 3];
      twists[axis] =
          shares[(axis + 1) % 3] * shares[(axis + 2) % 3] *
          ((own[p[1] + q[1]] - own[p[0] + q[1]]) - (own[p[1] + q[0]] - own[p[0] + q[0]]));
    }
    return twists;
  }

  /// From a parent to its lower and upper child.
  template <int Axis>
  MESHPACK_INLINE Vec<2> steps_along(const RowOperator<Stored>& stencil, const Row& row, int i,
                                     const Box& children) const {
    if (children.extent()[Axis] < 2) return {};
    constexpr int lower = 2 * Axis;
    const Patch& patch = coarse.patches[row.patch];
    const int index = Index3{i, row.j, row.k}[Axis];
    Vec<2> rises{
        (stencil.u(i) - stencil.u.beside(lower, i)) * coarse.closeness(patch, lower, index),
        (stencil.u.beside(lower + 1, i) - stencil.u(i)) *
            coarse.closeness(patch, lower + 1, index)};
    if constexpr (Stored) {  // what lies across a poor conductor says little about the cell
      const Vec<2> faces{stencil.conductance(lower, i), stencil.conductance(lower + 1, i)};
      const Real enough = (faces[0] + faces[1]) / 4;
      MESHPACK_UNROLL
      for (int side = 0; side < 2; ++side) {
        if (faces[side] < enough) rises[side] *= faces[side] / enough;
      }
    }
    // A correction leans toward the child's side, which smooths it. A solution does not, and so is
    // exact for a parabola; and it does not vanish at the ends of the domain.
    Real nearer = 0.8;
    if (!is_correction) {
      nearer = 0.5;
      const auto inside = [&](int face) {
        return !row.touches(coarse, face, i) || patch.beyond[face] <= Beyond::finer;
      };
      rises = {inside(lower) ? rises[0] : 0, inside(lower + 1) ? rises[1] : 0};
      rises = {inside(lower) ? rises[0] : rises[1], inside(lower + 1) ? rises[1] : rises[0]};
    }
    Real lower_share = 0.5;
    if (fine.widths[0]) {
      const Real* const widths = fine.widths[Axis] + children.lower[Axis];
      lower_share = widths[0] / (widths[0] + widths[1]);
    }
    return {(lower_share - 1) / 2 * (nearer * rises[0] + (1 - nearer) * rises[1]),
            lower_share / 2 * (nearer * rises[1] + (1 - nearer) * rises[0])};
  }
};

struct UnpackChildren {
  Images images;
  Layout layout;
  Real* to;
  bool adds;

  MESHPACK_INLINE void operator()(const Row& row, int first, int end) const {
    const ImageJob job = images.jobs.first[row.patch];
    const Real* const from = images.in_message(job, images.cells, row.j, row.k);
    Real* const own = to + layout(job.fine, {0, row.j, row.k});
    for (int i = first; i < end; ++i) own[i] = (adds ? own[i] : 0) + from[i];
  }
};

}  // namespace

void Transition::add_correction(const Stream& stream, Real* u) { prolong(stream, u, true); }

void Transition::interpolate_solution(const Stream& stream) { prolong(stream, fine_->u(), false); }

void Transition::prolong(const Stream& stream, Real* u, bool is_correction) {
  const LevelShape& shape = fine_->shape();
  coarse_->fill(stream, coarse_->u());
  up_.run(
      stream,
      [&](const JobRound<ImageJob>::Jobs& jobs) {
        for_each_row<Prolong>(stream, "meshpack: multigrid prolongation", jobs.count,
                              largest_image_, coarse_->grid(), coarse_->u(), Images(jobs, shape),
                              fine_->grid(), u, is_correction);
      },
      [&](const JobRound<ImageJob>::Jobs& jobs) {
        for_each_row(stream, "meshpack: multigrid unpacking", jobs.count, shape.cells,
                     UnpackChildren{{jobs, shape}, fine_->grid().layout, u, is_correction});
      });
}

}  // namespace meshpack::detail::mg
