#pragma once

#include <meshpack/exchange/level_kernels.hpp>
#include <meshpack/solver/law_members.hpp>

namespace meshpack::detail {

/// Minmod prolongation that keeps a coarse cell flat if any child would not be admissible. The
/// children are judged in the coarse cell's Context.
template <class Law>
struct AdmissibleProlongation {
  using State = typename Law::State;
  Law law;
  Auxiliary auxiliary{};

  template <class Family = UniformFamily>
  MESHPACK_INLINE Children<State> in(Internal, const Cross<State>& coarse, const Cell& cell,
                                     Real time, const Family& family = {},
                                     [[maybe_unused]] int angular = -1) const {
    const Moment moment{time, 0};
    const Context at(Internal{}, auxiliary, &moment, cell, -1, Family::curved);
    Children<State> fine = family.linear(coarse);
    if constexpr (Family::curved) family.keep_angular_momentum(fine, coarse.center, angular);
    int bad = 0;
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child)
      bad += !admissible(law, to_primitive(law, fine[child], at), at);
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child)
      fine[child] = select(bad == 0, fine[child], coarse.center);
    if constexpr (Family::curved) {
      if (bad > 0) family.keep_angular_momentum(fine, coarse.center, angular);
    }
    return fine;
  }
};

}  // namespace meshpack::detail
