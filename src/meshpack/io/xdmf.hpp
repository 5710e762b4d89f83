#pragma once

#include <string>

#include <meshpack/io/snapshot.hpp>

namespace meshpack::detail {

/// The XDMF 3 description of a snapshot in the file of this name: one rectilinear grid to a block.
std::string xdmf_text(const std::string& file_name, const Mesh& mesh, const Snapshot& snapshot);

}  // namespace meshpack::detail
