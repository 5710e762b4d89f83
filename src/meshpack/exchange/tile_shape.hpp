#pragma once

#include <cstddef>

#include <meshpack/exec/device_limits.hpp>
#include <meshpack/field/team_loop.hpp>

// How a GPU's march cuts blocks into tiles. These functions depend on their arguments alone.
// The same arithmetic finds a flux in any tile, so no choice here changes a bit of the result.

namespace meshpack::detail {

/// The most scratch that a tile may take. With what Kokkos adds, one such team fits in the 48 KiB
/// that every GPU allows.
inline constexpr std::size_t scratch_limit = 45 * 1024;

/// The most planes in a tile.
inline constexpr int longest_march = 32;

/// A tile, and the team that marches it along x3.
struct TileShape {
  int width;
  int height;
  int threads;
  std::size_t scratch_bytes;
  int resident;  ///< the teams that its registers leave room for on a multiprocessor
  int pace = 1;  ///< the time of a thread's step, relative to the other shapes of its kernel
};

/// A shape whose threads may take so many registers. A multiprocessor has four schedulers, each
/// with 512 registers for each lane. The paces are an H200's.
constexpr TileShape tile_shape(int width, int height, int threads, std::size_t scratch_bytes,
                               int registers) {
  const int resident = min(4 * (512 / registers) * 32, 1024) / threads;
  return {width, height, threads, scratch_bytes, max(resident, 1), width == 16 ? 16 : 15};
}

/// How many of its teams a multiprocessor runs at once; 0 if the shape does not fit.
int resident_teams(const DeviceLimits& device, const TileShape& shape);

/// Whether blocks of these cells go faster in `wide` tiles than in `narrow` ones, the fallback.
bool wide_tile_wins(const DeviceLimits& device, const Index3& cells, const TileShape& wide,
                    const TileShape& narrow);

/// Cuts the interior of each of so many blocks. A march starts with fluxes that another tile finds
/// too, so it is long unless the device would then be short of teams. Throws unless the shape fits.
BoxPieces tiles_to_march(const DeviceLimits& device, const TileShape& shape, const Box& interior,
                         int blocks);

}  // namespace meshpack::detail
