#include <meshpack/elliptic/images.hpp>

namespace meshpack::detail::mg {
namespace {

/// Adds up the rows of each coarse cell's children, into an array or a message.
template <class Sum>
struct SumChildren {
  Images images;
  Sum sum;
  Real* array;
  Layout layout;
  Real scale;  // for a patch that coarsens

  MESHPACK_INLINE void operator()(const Row& row, int first, int end) const {
    const ImageJob job = images.jobs.first[row.patch];
    const Index3 extent = images.extent(job);
    if (row.j >= extent[1] || row.k >= extent[2]) return;
    Real* const to = job.message >= 0
                         ? images.in_message(job, extent, row.j, row.k)
                         : array + layout(job.coarse, job.corner + Index3{0, row.j, row.k});
    for (int i = first; i < min(end, extent[0]); ++i) {
      const Box children = images.children(job, i, row.j, row.k);
      Real total = 0;
      MESHPACK_UNROLL
      for (int n = 0; n < 4; ++n) {
        const Row fine{job.fine, children.lower[1] + n % 2, children.lower[2] + n / 2};
        if (fine.j < children.upper[1] && fine.k < children.upper[2]) total += sum(fine, children);
      }
      to[i] = job.coarsens ? scale * total : total;
    }
  }
};

struct UnpackImages {
  Images images;
  Real* array;
  Layout layout;

  MESHPACK_INLINE void operator()(const Row& row, int first, int end) const {
    const ImageJob job = images.jobs.first[row.patch];
    const Real* const from = images.in_message(job, images.image, row.j, row.k);
    Real* const to = array + layout(job.coarse, job.corner + Index3{0, row.j, row.k});
    for (int i = first; i < end; ++i) to[i] = from[i];
  }
};

// Each of these gives one row's part of the sum over a box of children.

template <bool Stored>
struct ResidualSum {
  Grid grid;
  const Real* u;
  const Real* f;

  MESHPACK_INLINE Real operator()(const Row& row, const Box& children) const {
    const RowOperator<Stored> left(grid, u, row);
    const Real* const right = f + row.first(grid.layout);
    const int i = children.lower[0];
    return (right[i] - left(i)) + (i + 1 < children.upper[0] ? right[i + 1] - left(i + 1) : 0);
  }
};

struct VectorSum {
  const Real* vector;
  Layout layout;

  MESHPACK_INLINE Real operator()(const Row& row, const Box& children) const {
    const Real* const first = vector + row.first(layout) + children.lower[0];
    return first[0] + (children.extent()[0] > 1 ? first[1] : 0);
  }
};

/// Of the masses, for the face -1. For another, of the conductances on that face of the box, each
/// times the distance that it spans, in mean widths of a cell.
template <bool Stored>
struct CoefficientSum {
  Grid grid;
  int face;

  MESHPACK_INLINE Real operator()(const Row& row, const Box& children) const {
    const RowCoefficients<Stored> own(grid, row);
    const Patch& patch = grid.patches[row.patch];
    Real sum = 0;
    for (int i = children.lower[0]; i < children.upper[0]; ++i) {
      if (face < 0) sum += own.mass(i);
      const Index3 index{i, row.j, row.k};
      MESHPACK_UNROLL
      for (int n = 0; n < 6; ++n) {
        const int axis = n / 2;
        if (n != face ||
            index[axis] != (n % 2 == 0 ? children.lower[axis] : children.upper[axis] - 1))
          continue;
        const Real closeness = grid.closeness(patch, n, index[axis]);
        if (closeness > 0) sum += own.conductance(n, i) * grid.width(axis, index[axis]) / closeness;
      }
    }
    return sum;
  }
};

/// Divides those sums by the distances that the coarse faces span.
struct SpanFaces {
  Grid grid;

  MESHPACK_INLINE void operator()(const Row& row, int first, int end) const {
    const RowCoefficients<true> own(grid, row);
    for (int i = first; i < end; ++i) {
      const Index3 index{i, row.j, row.k};
      MESHPACK_UNROLL
      for (int face = 0; face < 6; ++face) {
        const int axis = face / 2;
        if (!grid.active(axis) || (face % 2 == 1 && !row.touches(grid, face, i))) continue;
        own.conductance(face, i) *= grid.closeness(grid.patches[row.patch], face, index[axis]) /
                                    grid.width(axis, index[axis]);
      }
    }
  }
};

}  // namespace

template <class Sum>
void Transition::sum_children(const Stream& stream, const Sum& sum, Real* array,
                              const Layout& layout, Real scale) {
  const LevelShape& shape = fine_->shape();
  down_.run(
      stream,
      [&](const JobRound<ImageJob>::Jobs& jobs) {
        for_each_row(stream, "meshpack: multigrid restriction", jobs.count, largest_image_,
                     SumChildren<Sum>{{jobs, shape}, sum, array, layout, scale});
      },
      [&](const JobRound<ImageJob>::Jobs& jobs) {
        for_each_row(stream, "meshpack: multigrid unpacking", jobs.count, shape.image,
                     UnpackImages{{jobs, shape}, array, layout});
      });
}

void Transition::restrict_source(const Stream& stream) {
  sum_children(stream, VectorSum{fine_->f(), fine_->grid().layout}, coarse_->f(),
               coarse_->grid().layout);
}

void Transition::restrict_residual(const Stream& stream, const Real* u, const Real* f) {
  fine_->fill(stream, u);
  with_kernel<ResidualSum>(
      [&](const auto& sum) { sum_children(stream, sum, coarse_->f(), coarse_->grid().layout); },
      fine_->grid(), u, f);
}

void Transition::restrict_coefficients(const Stream& stream) {
  const Grid& coarse = coarse_->grid();
  const LevelShape& shape = fine_->shape();
  const auto restrict_to = [&](int face, const Layout& layout, Real scale) {
    with_kernel<CoefficientSum>(
        [&](const auto& sum) { sum_children(stream, sum, coarse.stored, layout, scale); },
        fine_->grid(), face);
  };
  restrict_to(-1, coarse.layout, 1);
  // An inner face is written from both sides, so they take turns.
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    if (!coarse.active(axis)) continue;
    Layout layout = coarse.faces[axis];
    layout.first += face % 2 * layout.strides[axis];
    restrict_to(face, layout, static_cast<Real>(shape.image[axis]) / shape.cells[axis]);
  }
  for_each_row(stream, "meshpack: multigrid conductances", coarse.count, coarse.cells,
               SpanFaces{coarse});
}

}  // namespace meshpack::detail::mg
