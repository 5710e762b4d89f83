#pragma once

#include <meshpack/core/internal.hpp>
#include <meshpack/mesh/block_shape.hpp>

namespace meshpack {

/// Values at a cell's two faces along an axis.
template <class T>
struct FaceValues {
  T lower;
  T upper;
};

/// The cells around a face, each a Vec: `Depth` on either side along its normal and, with
/// `Reach::all`, the neighbours of the two that touch it. What a kernel does not read costs
/// nothing. Along an inactive axis a cell is its own neighbour, so gradients there are zero.
template <class T, int Depth = 1, Reach Extent = Reach::faces>
class FaceStencil {
 public:
  using value_type = T;
  static constexpr int depth = Depth;
  static constexpr Reach reach = Extent;

  /// `line(n)` and `beside(n, along, step)` give what the members of those names do.
  template <class Line, class Beside>
  MESHPACK_INLINE FaceStencil(detail::Internal, int axis, const Vec<3>& inverse_distance,
                              const Line& line, [[maybe_unused]] const Beside& beside)
      : axis_(axis), inverse_distance_(inverse_distance) {
    MESHPACK_UNROLL
    for (int n = -Depth; n < Depth; ++n) line_[Depth + n] = line(n);
    if constexpr (Extent == Reach::all) {
      MESHPACK_UNROLL
      for (int n = 0; n < 12; ++n) beside_[n] = beside(n / 6 - 1, n % 6 / 2, 2 * (n % 2) - 1);
    }
  }

  /// Cell 0 is above the face and -1 below it; `n` goes from `-Depth` to `Depth - 1`.
  MESHPACK_INLINE const T& operator[](int n) const { return line_[Depth + n]; }

  /// The neighbour of cell -1 or 0 that is a `step` of -1 or 1 away, along an axis in the face.
  MESHPACK_INLINE const T& beside(int n, int along, int step) const {
    static_assert(Extent == Reach::all, "cells beside the line need a stencil of Reach::all");
    return beside_[6 * (n + 1) + 2 * along + (step > 0)];
  }

  /// Of the two cells that touch the face.
  MESHPACK_INLINE T mean() const { return Real(0.5) * ((*this)[-1] + (*this)[0]); }

  /// The derivative of each component along an axis, to second order.
  MESHPACK_INLINE T derivative(int along) const {
    T result;
    MESHPACK_UNROLL
    for (int n = 0; n < T::size; ++n)
      result[n] = difference(along, [n](const T& cell) { return cell[n]; });
    return result;
  }

  /// The same along all axes for a number `quantity(cell)`, such as a temperature.
  template <class Quantity>
  MESHPACK_INLINE Vec<3> gradient(const Quantity& quantity) const {
    return {difference(0, quantity), difference(1, quantity), difference(2, quantity)};
  }

 private:
  template <class Quantity>
  MESHPACK_INLINE Real difference(int along, const Quantity& quantity) const {
    const Real across = quantity((*this)[0]) - quantity((*this)[-1]);
    const Real below = quantity(beside(-1, along, 1)) - quantity(beside(-1, along, -1));
    const Real above = quantity(beside(0, along, 1)) - quantity(beside(0, along, -1));
    return inverse_distance_[along] * (along == axis_ ? across : Real(0.25) * (below + above));
  }

  int axis_;
  Vec<3> inverse_distance_;
  T line_[2 * Depth];
  T beside_[Extent == Reach::all ? 12 : 1];
};

/// The stencil of a diffusive flux.
template <class T>
using FaceGradients = FaceStencil<T, 1, Reach::all>;

}  // namespace meshpack
