#include <algorithm>

#include <fmt/core.h>

#include <meshpack/exchange/tile_loop.hpp>

namespace meshpack::detail {

void check_tile_loop(const NeighborhoodPack& in, const Pack& out, int components, int depth,
                     Reach reach) {
  const Field& field = in.pack().fields().front();
  if (std::ranges::count(out.fields(), field) > 0) {
    throw Error(fmt::format("a tile loop reads neighbours in place, so it cannot write '{}' too",
                            field.name()));
  }
  if (in.pack().mesh() != out.mesh()) throw Error("a tile loop needs two packs on one mesh");
  if (in.pack().set(internal) || out.set(internal))
    throw Error("a tile loop needs whole packs, not ones on a BlockSet");
  if (components > field.components()) {
    throw Error(fmt::format("field '{}' has {} components, but the tile loop's State has {}",
                            field.name(), field.components(), components));
  }
  if (depth > out.mesh().spec().ghosts) {
    throw InputError(fmt::format("this stencil needs {} ghost layers, and the mesh has {}", depth,
                                 out.mesh().spec().ghosts));
  }
  if (reach == Reach::all && in.reach() != Reach::all)
    throw Error("a stencil of Reach::all needs a neighbourhood pack of Reach::all");
}

}  // namespace meshpack::detail
