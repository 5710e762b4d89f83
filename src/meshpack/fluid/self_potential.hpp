#pragma once

#include <optional>

#include <meshpack/fluid/gas_state.hpp>
#include <meshpack/fluid/multipoles.hpp>

namespace meshpack::fluid::detail {

/// The mean of the slopes through a cell's two faces, along each active axis.
MESHPACK_INLINE Vec<3> centered_gradient(const Pack& u, const Cell& cell) {
  const BlockGeometry& block = u.geometry(cell);
  Vec<3> gradient{};
  MESHPACK_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (!u.shape().active(axis)) continue;
    const Cell below = cell - static_cast<Axis>(axis);
    const Cell above = cell + static_cast<Axis>(axis);
    if (block.uniform()) {
      gradient[axis] = Real(0.5) * block.inverse_spacing[axis] * (u(above) - u(below));
      continue;
    }
    const Real x = block.centroid(cell.index)[axis];
    const Real slopes = (u(cell) - u(below)) / (x - block.centroid(below.index)[axis]) +
                        (u(above) - u(cell)) / (block.centroid(above.index)[axis] - x);
    const Real step = block.face(axis, above.index[axis]) - block.face(axis, cell.index[axis]);
    gradient[axis] = Real(0.5) * slopes * step / block.widths(cell.index)[axis];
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
