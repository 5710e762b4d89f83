#pragma once

#include <filesystem>
#include <string>

#include <meshpack/file/snapshot.hpp>
#include <meshpack/particle/species.hpp>

// XDMF 3 descriptions of a snapshot, which go beside it as whole files. One rank writes them.

namespace meshpack::detail {

/// One grid to a block, as `SNAPSHOT.xdmf`: rectilinear, or through the nodes that the snapshot of
/// a curved mesh holds. Its memory does not grow with the blocks.
void write_xdmf(const std::filesystem::path& snapshot_path, const Mesh& mesh,
                const Snapshot& snapshot);
/// One grid of points for the `count` particles of a species, as `SNAPSHOT.SPECIES.xdmf`.
void write_xdmf(const std::filesystem::path& snapshot_path, const Species& species,
                std::int64_t count, Coordinates coordinates, const Snapshot& snapshot);

}  // namespace meshpack::detail
