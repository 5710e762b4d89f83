#pragma once

#include <string>

#include <meshpack/file/snapshot.hpp>
#include <meshpack/particle/species.hpp>

namespace meshpack::detail {

/// The XDMF 3 description of a snapshot in the file of this name: one rectilinear grid to a block.
std::string xdmf_text(const std::string& file_name, const Mesh& mesh, const Snapshot& snapshot);
/// The same for the `count` particles of a species: one grid of points.
std::string xdmf_text(const std::string& file_name, const Species& species, std::int64_t count,
                      const Snapshot& snapshot);

}  // namespace meshpack::detail
