#pragma once

#include <meshpack/solver.hpp>

namespace meshpack::test {

/// A depth and a discharge that are carried along every axis at speeds that differ. It is nonlinear
/// and has every optional member, so that a kernel which mixes anything up gives other numbers.
struct Shallow {
  using State = Vec<2>;
  Real forcing = 0;
  Real least_depth = 0;

  KOKKOS_FUNCTION State to_primitive(State u) const { return {u[0], u[1] / u[0]}; }
  KOKKOS_FUNCTION Real max_speed(int axis, State w) const { return Kokkos::abs(w[1]) + 1 + axis; }
  KOKKOS_FUNCTION State flux(int axis, State left, State right) const {
    const Real speed = max(max_speed(axis, left), max_speed(axis, right));
    const Real from_left = left[0] * (left[1] + speed);
    const Real from_right = right[0] * (right[1] - speed);
    return 0.5 * State{from_left + from_right,
                       (from_left * left[1] + left[0]) + (from_right * right[1] + right[0])};
  }
  KOKKOS_FUNCTION State source(State w, Vec<3> x, Real time) const {
    return {0, forcing * w[0] * (time + dot(x, {1, 2, 3}))};
  }
  KOKKOS_FUNCTION State repair(State u) const { return {max(least_depth, u[0]), u[1]}; }
  KOKKOS_FUNCTION bool admissible(State w) const { return w[0] > 0; }
};

}  // namespace meshpack::test
