#pragma once

#include <optional>

#include <meshpack/fluid/gas_state.hpp>
#include <meshpack/fluid/gradient.hpp>
#include <meshpack/fluid/multipoles.hpp>

namespace meshpack::fluid::detail {

/// The acceleration of self-gravity in a cell.
template <bool Uniform>
struct SelfPull {
  Gradient<Uniform> of_depth;
  /// The mean over the mass. Only errors make it, so taking it off conserves momentum.
  Vec<3> mean;

  MESHPACK_INLINE Vec<3> operator()(const Cell& cell) const { return of_depth(cell) - mean; }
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

  template <bool Uniform>
  SelfPull<Uniform> pull() {
    update();
    return {{gas_.sim.pack(depth_)}, mean_pull_};
  }
  /// It is the same on every rank.
  Real longest_step();

 private:
  std::vector<Real> fingerprint();
  void solve();
  template <bool Uniform>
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
