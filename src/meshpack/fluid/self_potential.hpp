#pragma once

#include <optional>

#include <meshpack/fluid/gas_state.hpp>
#include <meshpack/fluid/multipoles.hpp>

namespace meshpack::fluid::detail {

/// Along an active axis of a curved or stretched mesh. The ghost beyond an axis, a pole or the
/// origin is only a mirror image, so a cell there takes the parabola through the next two.
MESHPACK_INLINE Real derivative_on_any_mesh(const Pack& u, const Cell& cell, Axis axis) {
  const BlockGeometry& block = u.geometry(cell);
  const auto place = [&](int step) { return block.centroid(cell.index + step * axis)[axis]; };
  const auto slope = [&](int from, int to) {
    return (u(cell + to * axis) - u(cell + from * axis)) / (place(to) - place(from));
  };
  const Real lower = block.face_area(axis, cell.index);
  const Real upper = block.face_area(axis, cell.index + 1 * axis);
  const int inward = int{lower < Real(1e-5) * upper} - int{upper < Real(1e-5) * lower};
  const Real of_coordinate =
      inward == 0 ? Real(0.5) * (slope(-1, 0) + slope(0, 1))
                  : slope(0, inward) + slope(0, 2 * inward) - slope(inward, 2 * inward);
  const Real step = block.face(axis, cell.index[axis] + 1) - block.face(axis, cell.index[axis]);
  return of_coordinate * step / block.widths(cell.index)[axis];
}

/// The mean of the slopes through a cell's two faces, along each active axis.
MESHPACK_INLINE Vec<3> centered_gradient(const Pack& u, const Cell& cell) {
  const BlockGeometry& block = u.geometry(cell);
  Vec<3> gradient{};
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (!u.shape().active(axis)) continue;
    const auto along = static_cast<Axis>(axis);
    gradient[axis] = block.uniform() ? Real(0.5) * block.inverse_spacing[axis] *
                                           (u(cell + along) - u(cell - along))
                                     : derivative_on_any_mesh(u, cell, along);
  }
  return gradient;
}

/// The acceleration of self-gravity in a cell.
struct SelfPull {
  Pack depth;
  /// The mean over the mass. Only errors make it, so taking it off conserves momentum.
  Vec<3> mean;

  MESHPACK_INLINE Vec<3> operator()(const Cell& cell) const {
    return centered_gradient(depth, cell) - mean;
  }
};

/// The potential of the gas and of its particles. It depends on their present state alone, so no
/// checkpoint holds it, and it does not matter when it is asked for. Every call that reads it is
/// collective, and solves only if the mesh or the masses have changed.
class SelfPotential {
 public:
  explicit SelfPotential(const GasState& gas);

  /// Minus the potential, for which the density itself is the solver's source.
  const Field& depth() const { return depth_; }
  /// Its first component is that of the gas and the particles.
  const Field& density() const { return density_; }

  /// Says that the masses may have changed.
  void doubt() { is_sure_ = false; }
  /// Brings the two fields up to date.
  void update();

  SelfPull pull();
  /// It is the same on every rank.
  Real longest_step();

 private:
  std::vector<Real> fingerprint();
  void solve();
  void measure();

  const GasState& gas_;
  Surroundings around_;
  Field depth_;
  Field density_;
  std::optional<Multipoles> multipoles_;
  std::optional<EllipticSolver> solver_;
  MemoryPool memory_;

  bool is_sure_ = false;
  std::optional<Mesh> solved_on_;
  std::vector<Real> solved_for_;
  Vec<3> mean_pull_{};
  Real longest_step_ = 0;
};

}  // namespace meshpack::fluid::detail
