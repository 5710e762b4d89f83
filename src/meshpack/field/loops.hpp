#pragma once

#include <concepts>
#include <string>

#include <meshpack/field/pack.hpp>
#include <meshpack/field/team_loop.hpp>

namespace meshpack {
namespace detail {

/// The work of a loop over a pack: one team for each piece of each block.
class PackWork {
 public:
  static constexpr int threads = 256;

  /// Throws if the pack is stale or the region is not within a padded block.
  PackWork(const Pack& pack, const Box& region, int cells_per_team);

  int teams() const { return teams_; }
  MESHPACK_INLINE int block(int team) const {
    const int n = team / pieces_.size();
    return chosen_ ? chosen_[n] : first_block_ + n;
  }
  MESHPACK_INLINE Box piece(int team) const { return pieces_[team % pieces_.size()]; }

 private:
  BoxPieces pieces_;
  const int* chosen_;
  int first_block_;
  int teams_;
};

/// Calls a body for the cells of one block on the host.
template <Iterations Order, class Body>
struct HostCells {
  const Body& body;
  int block;

  // Clang flattens only a function's own calls, and so needs to be told here.
  MESHPACK_FLATTEN MESHPACK_INLINE void operator()(const Index3& index) const {
    const InKernel mark;
    body(Cell{block, index});
  }

  /// A body with a loop over axes vectorises only if the compiler knows them. The first cell shows
  /// which they are, and each branch is then compiled for its own. All do the same, so a wrong hint
  /// is harmless. A body with no such loop gets only the last.
  MESHPACK_INLINE void visit(const Team& team, const Box& box) const {
    AxesHint::given = false;
    (*this)(box.lower);
    const bool given = AxesHint::given;
    if (__builtin_constant_p(given) && given) {
      if (AxesHint::bits == 0b111) return after_first(team, box);
      if (AxesHint::bits == 0b011) return after_first(team, box);
      if (AxesHint::bits == 0b101) return after_first(team, box);
      if (AxesHint::bits == 0b001) return after_first(team, box);
    }
    after_first(team, box);
  }

  /// Visits what follows a box's first cell: the rest of its row, of its plane, and of the box.
  MESHPACK_INLINE void after_first(const Team& team, const Box& box) const {
    for (int axis = 0; axis < 3; ++axis) {
      const Index3 upper{box.upper[0], axis < 1 ? box.lower[1] + 1 : box.upper[1],
                         axis < 2 ? box.lower[2] + 1 : box.upper[2]};
      for_each_index<Order>(team, {box.lower + 1 * static_cast<Axis>(axis), upper}, *this);
    }
  }
};

/// `for_each_index` for a user's `body(cell)`. Its caller must be flattened: left to itself, g++
/// finds even a short stencil too large to inline, and then vectorises nothing.
template <Iterations Order, class Body>
MESHPACK_INLINE void for_cells_of(const Team& team, int block, const Box& box, const Body& body) {
  if constexpr (device_is_host) {
    HostCells<Order, Body>{body, block}.visit(team, box);
  } else {
    for_each_index<Order>(team, box, [&](const Index3& index) { body(Cell{block, index}); });
  }
}

template <class Body>
struct CellLoop {
  PackWork work;
  Body body;

  MESHPACK_FLATTEN KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int block = work.block(team.league_rank());
    for_cells_of<Iterations::independent>(team, block, work.piece(team.league_rank()), body);
  }
};

template <class Body>
struct EachElement {
  Pack pack;
  Body body;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    for (int variable = 0; variable < pack.variables(); ++variable) {
      if (pack.elements(variable).contains(cell.index)) body(cell, variable);
    }
  }
};

}  // namespace detail

/// Queues one kernel that calls `body(cell)` for each cell of `region` on each of the pack's
/// blocks. The calls run in no order, so none may write what another reads. Not collective; does
/// not block.
template <std::invocable<Cell> Body>
void for_each_cell(const Stream& stream, const std::string& label, const Pack& pack,
                   const Box& region, const Body& body) {
  const detail::CellLoop<Body> loop{{pack, region, detail::device_is_host ? 8192 : 2048}, body};
  if (loop.work.teams() == 0) return;
  Kokkos::parallel_for(label, detail::teams<detail::PackWork::threads>(stream, loop.work.teams()),
                       loop);
}

/// The same over the interior cells.
template <std::invocable<Cell> Body>
void for_each_cell(const Stream& stream, const std::string& label, const Pack& pack,
                   const Body& body) {
  for_each_cell(stream, label, pack, pack.shape().interior(), body);
}

/// Likewise `body(cell, variable)` for each variable's faces, edges or nodes in and on each block.
template <std::invocable<Cell, int> Body>
void for_each_element(const Stream& stream, const std::string& label, const Pack& pack,
                      const Body& body) {
  for_each_cell(stream, label, pack, pack.elements(), detail::EachElement<Body>{pack, body});
}

}  // namespace meshpack
