#include <algorithm>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/exchange/tile_shape.hpp>

namespace meshpack::detail {
namespace {

/// A team takes whole warps, however few of the last one's threads it uses.
int lanes_of(const DeviceLimits& device, const TileShape& shape) {
  return divide_up(shape.threads, device.warp) * device.warp;
}

}  // namespace

int resident_teams(const DeviceLimits& device, const TileShape& shape) {
  if (shape.scratch_bytes > scratch_limit) return 0;
  // Kokkos adds a double for each thread and a few more, and CUDA up to 1 KiB.
  const std::size_t scratch = shape.scratch_bytes + sizeof(double) * (shape.threads + 4) + 1024;
  return std::min({shape.resident, device.threads / lanes_of(device, shape),
                   static_cast<int>(device.scratch_bytes / scratch)});
}

bool wide_tile_wins(const DeviceLimits& device, const Index3& cells, const TileShape& wide,
                    const TileShape& narrow) {
  // The stage is bound by latency, so its rate falls with each team that a multiprocessor lacks.
  const auto rate = [&](const TileShape& shape) {
    const double tiles = divide_up(cells[0], shape.width) * divide_up(cells[1], shape.height);
    return resident_teams(device, shape) /
           (shape.resident * tiles * lanes_of(device, shape) * shape.pace);
  };
  return resident_teams(device, wide) > 0 && rate(wide) >= rate(narrow);
}

BoxPieces tiles_to_march(const DeviceLimits& device, const TileShape& shape, const Box& interior,
                         int blocks) {
  const int enough = device.multiprocessors * resident_teams(device, shape);
  if (enough == 0) {
    throw Error(
        fmt::format("this scheme's tile needs over {} bytes of shared memory for {} threads, and a "
                    "multiprocessor of this GPU has {} for {}; use several fields",
                    shape.scratch_bytes, shape.threads, device.scratch_bytes, device.threads));
  }
  for (int length = longest_march;; length /= 2) {
    const auto tiles = BoxPieces::tiles(interior, {shape.width, shape.height, length});
    if (length == 4 || blocks * tiles.size() >= enough) return tiles;
  }
}

}  // namespace meshpack::detail
