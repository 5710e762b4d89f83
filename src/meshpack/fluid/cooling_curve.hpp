#pragma once

#include <vector>

#include <meshpack/fluid/options.hpp>

namespace meshpack::fluid::detail {

/// One end of a power law. With the *heat* p / rho, the gas cools at d heat / dt = -rho pace heat.
struct CoolingNode {
  Real log_heat;
  Real log_pace;
  Real slope;  ///< of the second against the first, above this node
};

/// The deck's table in the code's units, from the temperature at which cooling ends. Every error
/// names the key, and the table's line.
std::vector<CoolingNode> read_cooling_nodes(const Deck& deck, const Options& options);

/// Those nodes on the device.
class CoolingCurve {
 public:
  explicit CoolingCurve(const std::vector<CoolingNode>& nodes);

  MESHPACK_INLINE Real least_log_heat() const { return least_; }

  struct Fall {
    Real change;  ///< of the log of the heat
    Real pace;    ///< at its end
  };

  /// What happens over a time, times the density, of `exposure`. It is exact
  /// (Townsend 2009). Going from piece to piece, rather than through an integral from the table's
  /// end, keeps the digits of a small change.
  MESHPACK_INLINE Fall fall(Real log_heat, Real exposure) const {
    Real fallen = 0;
    for (int piece = piece_of(log_heat); piece >= 0; --piece) {
      const CoolingNode node = nodes_(piece);
      const Real speed = Kokkos::exp(mul_add(node.slope, log_heat - node.log_heat, node.log_pace));
      const Real steady = speed * exposure;  // the fall, if the pace stayed as it is
      const Real bend = node.slope * steady;
      const Real room = node.log_heat - log_heat;
      if (bend > -1) {
        const Real within =
            Kokkos::abs(bend) > tiny ? -fast_divide(Kokkos::log1p(bend), node.slope) : -steady;
        if (within >= room) return {fallen + within, fast_divide(speed, 1 + bend)};
      }
      const Real turn = node.slope * room;
      const Real needed = Kokkos::abs(turn) > tiny ? Kokkos::expm1(-turn) / node.slope : -room;
      exposure = max<Real>(0, exposure - needed / speed);
      fallen += room;
      log_heat = node.log_heat;
    }
    return {fallen, 0};
  }

 private:
  static constexpr Real tiny = std::numeric_limits<Real>::epsilon();

  /// The first guess is right if the nodes are evenly spaced.
  MESHPACK_INLINE int piece_of(Real log_heat) const {
    int piece = static_cast<int>(min<Real>((log_heat - least_) * pieces_per_log_, last_));
    while (piece > 0 && nodes_(piece).log_heat > log_heat) --piece;
    while (piece < last_ && nodes_(piece + 1).log_heat <= log_heat) ++piece;
    return piece;
  }

  DeviceView<CoolingNode*> nodes_;
  int last_;
  Real least_;
  Real pieces_per_log_;
};

}  // namespace meshpack::fluid::detail
