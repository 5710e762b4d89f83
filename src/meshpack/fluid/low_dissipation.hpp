#pragma once

#include <meshpack/exchange.hpp>
#include <meshpack/fluid/riemann.hpp>

namespace meshpack::fluid::detail {

/// The least differences of velocity between the cells around a face.
struct Compression {
  Real normal;
  Real transverse;

  template <class State>
  MESHPACK_INLINE Compression(int axis, const FaceGradients<State>& cells)
      : normal(0), transverse(0) {
    MESHPACK_UNROLL
    for (int along = 0; along < 3; ++along) {
      Real least = 0;
      MESHPACK_UNROLL
      for (int n = -1; n < 1; ++n) {
        const Real own = cells[n][1 + along];
        least = min(least, min(own - cells.beside(n, along, -1)[1 + along],
                               cells.beside(n, along, 1)[1 + along] - own));
      }
      const Real across = min<Real>(0, cells[0][1 + along] - cells[-1][1 + along]);
      normal = along == axis ? across : normal;
      transverse = along == axis ? transverse : min(transverse, least);
    }
  }
};

/// Hllc or Hlld with the two changes of Minoshima and Miyoshi (2021). Along a shock's front the
/// jump of pressure does not move the contact, which cures the carbuncle; and in slow flow the jump
/// of velocity adds less to the pressure.
template <class Solver>
struct LowDissipation {
  template <class Gas, class State>
  MESHPACK_INLINE static State flux(const Gas& gas, const State& left, const State& right,
                                    const Compression& compression) {
    Fan fan(gas, left, right);
    const Real fast = max(fan.fast_left, fan.fast_right);
    const Real shock =
        min<Real>(1, fast_divide(fast - compression.normal, fast - compression.transverse));
    const Real theta = (shock * shock) * (shock * shock);
    const Real mach = min<Real>(1, fast_divide(max(pace<Gas>(left), pace<Gas>(right)), fast));
    const Real phi = mach * (2 - mach);

    const Real scale = fast_reciprocal(fan.right.swept - fan.left.swept);
    fan.contact += (1 - theta) * scale * (fan.right.total_pressure - fan.left.total_pressure);
    fan.pressure -= (1 - phi) * scale * (fan.left.swept * fan.right.swept) * (right[1] - left[1]);
    return Solver::flux(gas, left, right, fan);
  }

  MESHPACK_INLINE static constexpr Real strength() { return 1; }

 private:
  /// The fast speed, with the flow's in place of that of sound.
  template <class Gas, class State>
  MESHPACK_INLINE static Real pace(const State& w) {
    const Real squared = mul_add(w[3], w[3], w[1] * w[1] + w[2] * w[2]);
    Real speed = 0;
    if constexpr (Gas::magnetized) {
      speed = Gas::magnetosonic_speed(w, w[0] * squared);
    } else {
      speed = fast_sqrt_ratio(squared, 1);
    }
    return speed > 0 ? speed : 0;  // the fast root of zero may be NaN
  }
};

template <class Riemann>
inline constexpr bool reads_compression = false;
template <class Solver>
inline constexpr bool reads_compression<LowDissipation<Solver>> = true;

}  // namespace meshpack::fluid::detail
