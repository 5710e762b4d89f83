#pragma once

#include <meshpack/elliptic/row_loop.hpp>
#include <meshpack/exec/memory_pool.hpp>
#include <meshpack/field/pack.hpp>

namespace meshpack::detail::mg {

/// A sum over cells in two steps: each short strip of a block is added up in its order, and then
/// the strips exactly. So a stencil does not share its registers with an exact sum.
class Strips {
 public:
  using Sums = Vec<3>;

  Strips(const Stream& stream, MemoryPool& memory, const Pack& pack);

  /// Of `body(cell)`, over all ranks. It is called once for each cell, and may write there.
  template <class Body>
  Sums sum(const char* label, const Body& body) const {
    for_each_row(stream_, label, pack_.blocks(), places_.region.extent(),
                 AddUp<Body>{places_, body});
    return total();
  }

  /// Each cell of `region` stands for a strip, and the kernels' sums are stored by those.
  struct Places {
    Box interior;
    Box region;
    Index3 step;
    int length;
    Sums* sums;

    MESHPACK_INLINE Sums& operator()(const Cell& strip) const {
      const Index3 n = region.extent();
      const Index3 at = strip.index - region.lower;
      return sums[at[0] + n[0] * (at[1] + n[1] * (at[2] + n[2] * strip.block))];
    }
  };

  template <class Body>
  struct AddUp {
    Places places;
    Body body;

    MESHPACK_INLINE void operator()(const Row& row, int first, int end) const {
      for (int i = first; i < end; ++i) {
        const Index3 strip{i, row.j, row.k};
        const int before = dot(strip, places.step) * places.length;
        const int count = min(places.length, dot(places.interior.extent(), places.step) - before);
        const Cell place{row.patch, places.interior.lower + strip};
        const Cell start = place + (before - dot(strip, places.step)) * places.step;
        Sums total{};
        MESHPACK_NO_UNROLL
        for (int n = 0; n < count; ++n) total += body(start + n * places.step);
        places(place) = total;
      }
    }
  };

 private:
  Sums total() const;

  Stream stream_;
  MemoryPool& memory_;
  Pack pack_;
  Places places_{};
  Buffer<Sums> sums_;
};

}  // namespace meshpack::detail::mg
