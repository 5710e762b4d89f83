#pragma once

#include <cstdint>
#include <vector>

#include <meshpack/deck.hpp>
#include <meshpack/mesh.hpp>

namespace meshpack::fluid::detail {

/// An Ornstein-Uhlenbeck process on a few Fourier modes, on the host. The acceleration is a
/// multiple of the sum of Re(amplitude exp(i k.x)).
class Forcing {
 public:
  struct Mode {
    Index3 waves;  ///< across the domain; the first is not negative
    Vec<3, double> direction;
    double weight;
  };

  /// Reads `problem/turbulence` and `modes`.
  Forcing(Deck& deck, const MeshSpec& domain);

  /// By their waves along x1.
  const std::vector<Mode>& modes() const { return modes_; }
  Real rms() const { return rms_; }

  /// A draw from the steady distribution, which depends only on the seed and `count`. Each mode has
  /// the real and the imaginary part of three components.
  std::vector<double> draw(std::int64_t count) const;
  /// Takes such amplitudes through the step with that number.
  void advance(std::vector<double>& amplitudes, std::int64_t cycle, double dt) const;

 private:
  std::vector<Mode> modes_;
  Vec<3, double> active_;
  double correlation_time_;
  double solenoidal_weight_;
  Real rms_;
  std::int64_t seed_;
};

}  // namespace meshpack::fluid::detail
