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

  MESHPACK_INLINE Children<State> in(Internal, const Cross<State>& coarse, const Cell& cell,
                                     Real time) const {
    const Moment moment{time, 0};
    const Context at(Internal{}, auxiliary, &moment, cell);
    Children<State> fine = MinmodProlongation{}(coarse);
    int bad = 0;
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child)
      bad += !admissible(law, to_primitive(law, fine[child], at), at);
    MESHPACK_UNROLL
    for (int child = 0; child < 8; ++child)
      fine[child] = select(bad == 0, fine[child], coarse.center);
    return fine;
  }
};

}  // namespace meshpack::detail
