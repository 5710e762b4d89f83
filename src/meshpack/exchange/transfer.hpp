#pragma once

#include <algorithm>
#include <bit>
#include <climits>
#include <cstdint>
#include <span>

#include <meshpack/field/pack.hpp>
#include <meshpack/field/team_loop.hpp>

namespace meshpack::detail {

/// How a transfer's values come from its source block.
enum class TransferKind { copy, restriction, prolongation, flux };
inline constexpr int transfer_kinds = 4;

/// One end of a transfer: the lower corner of a box on a block of this rank, or a message buffer.
struct Place {
  static constexpr int buffer = -1;

  int block;
  Index3 corner;
};

/// A box of cells or other elements to fill, small enough for one team. The source of a
/// prolongation has its corner in half cells; that of a flux at the cell whose lower face comes
/// first.
struct Transfer {
  Place from;
  Place to;
  Index3 extent;               ///< at the destination's level
  int axis;                    ///< of a flux, or of the faces or edges that it moves
  std::int64_t buffer_offset;  ///< in cells, if either end is a buffer
};

/// A run of transfers on the device.
struct TransferRange {
  const Transfer* first;
  int count;
  int mean_cells = INT_MAX;  ///< of one
};

/// Of these transfers, whose copy on the device starts at `first`.
TransferRange range_of(std::span<const Transfer> transfers, const Transfer* first);

/// The values of one variable at one end of a transfer, indexed from the box's lower corner.
struct Patch {
  Real* data;  ///< null where a sparse field has no storage
  int row;
  int plane;

  MESHPACK_INLINE Real& operator[](const Index3& index) const {
    return data[index[2] * plane + index[1] * row + index[0]];
  }
};

/// How many of a pack's variables one transfer moves.
MESHPACK_INLINE int variables_per_transfer(const Pack& pack) {
  return pack.variables() / placements(pack.centering());
}

/// The blocks and the message buffer that the places of transfers refer to.
struct Endpoints {
  Pack pack;
  Real* buffer;  ///< a transfer's variables follow one another in it, each without gaps

  MESHPACK_INLINE Patch patch(const Transfer& transfer, const Place& place, int variable) const {
    if (place.block == Place::buffer) {
      const int plane = transfer.extent[0] * transfer.extent[1];
      return {buffer + transfer.buffer_offset * variables_per_transfer(pack) +
                  variable / placements(pack.centering()) * plane * transfer.extent[2],
              transfer.extent[0], plane};
    }
    Real* const corner = pack.allocated(place.block, variable)
                             ? &pack(Cell{place.block, place.corner}, variable)
                             : nullptr;
    return {corner, pack.strides()[1], pack.strides()[2]};
  }

  /// Where N variables of one field go. They are evenly spaced in a block and in a buffer alike.
  template <int N>
  struct Target {
    Patch first;
    std::ptrdiff_t stride;

    MESHPACK_INLINE void store(const Index3& index, const Vec<N>& values) const {
      MESHPACK_UNROLL
      for (int n = 0; n < N; ++n) (&first[index])[n * stride] = values[n];
    }
  };

  template <int N>
  MESHPACK_INLINE Target<N> target(const Transfer& transfer, int variable) const {
    const Box whole = transfer.to.block == Place::buffer ? Box{{}, transfer.extent} : pack.padded();
    return {patch(transfer, transfer.to, variable), whole.size()};
  }
};

template <class Body>
struct TransferLoop {
  const Transfer* transfers;
  Body body;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Transfer transfer = transfers[team.league_rank()];
    body(team, transfer);
  }
};

/// Queues one kernel that calls `body(team, transfer)` for each transfer. Small blocks have small
/// transfers, so a team has only the threads that a mean one can use.
template <int Threads = 128, class Body>
void for_each_transfer(const Stream& stream, const char* label, const TransferRange& transfers,
                       const Body& body, int cells_per_thread = 1) {
  if (transfers.count == 0) return;
  const unsigned threads = std::clamp(transfers.mean_cells / cells_per_thread, 32, Threads);
  Kokkos::parallel_for(label, teams<Threads>(stream, transfers.count, std::bit_ceil(threads)),
                       TransferLoop<Body>{transfers.first, body});
}

/// Queues one kernel that carries out transfers of the kind `copy`, for all variables.
void copy_transfers(const Stream& stream, const TransferRange& transfers,
                    const Endpoints& endpoints);

}  // namespace meshpack::detail
