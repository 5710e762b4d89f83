#pragma once

#include <meshpack/solver.hpp>

#include "support/stepped_march.hpp"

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

/// A reconstruction of one's own, which with this bias is of third order.
struct UpwindBiased {
  static constexpr int radius = 1;
  Real bias = 1.0 / 3;

  KOKKOS_FUNCTION FaceValues<Real> operator()(Vec<3> w) const {
    const Real below = w[1] - w[0];
    const Real above = w[2] - w[1];
    return {w[1] - ((1 + bias) * below + (1 - bias) * above) / 4,
            w[1] + ((1 - bias) * below + (1 + bias) * above) / 4};
  }
};

/// A law's kernels, with a GPU's marches stepped on the host in place of the CPU's.
template <class Law, class Method, int Width, int Height, class Methods = detail::BuiltInMethods>
struct SteppedKernels : detail::KernelsOf<Law, Methods> {
  explicit SteppedKernels(const Law& its_law, const std::optional<Field>& faces = {})
      : detail::KernelsOf<Law, Methods>(its_law, faces), law(its_law) {}
  Law law;

  void march(const Stream&, const detail::Stage& stage,
             const detail::BlockList& list) const override {
    step_march<Width, Height>(detail::Discretization<Law, Method>{{law, stage}, {}}, list);
  }
  void advance_scalars(const Stream&, const detail::Stage& stage) const override {
    const int scalars = stage.flow.scalars;
    step_march<Width, Height>(
        detail::ScalarGroups<Method::radius + 1, 1>{stage, Law::State::size, scalars},
        {nullptr, stage.out.blocks()});
  }
};

}  // namespace meshpack::test
