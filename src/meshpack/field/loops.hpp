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
  MESHPACK_INLINE int block(int team) const { return first_block_ + team / pieces_.size(); }
  MESHPACK_INLINE Box piece(int team) const { return pieces_[team % pieces_.size()]; }

 private:
  BoxPieces pieces_;
  int first_block_;
  int teams_;
};

template <class Body>
struct CellLoop {
  PackWork work;
  Body body;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int block = work.block(team.league_rank());
    for_each_index(team, work.piece(team.league_rank()),
                   [&](const Index3& index) { body(Cell{block, index}); });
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
