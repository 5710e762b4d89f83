#pragma once

#include <map>
#include <string>

#include <meshpack/file/file_contents.hpp>
#include <meshpack/file/snapshot.hpp>

// What a snapshot holds only for the sake of other projects' readers; see docs/viewers.md.

namespace meshpack::detail {

/// The one such dataset that lies among the variables, unless one of them has its name.
inline constexpr const char* logical_locations_name = "LogicalLocations";

/// What `/Info` calls the coordinates. It is one of Parthenon's names only where that means the
/// same mesh, and yt stops at any other.
std::string coordinates_attribute(const MeshSpec& spec);

/// Adds what Parthenon's phdf.py needs, as if one rank held all blocks.
void add_for_phdf_py(FileContents& file, const Mesh& mesh, const Snapshot& snapshot);

/// Adds a parameter that makes yt refuse the file, if it would misread a mesh of these root cells.
void add_yt_guard(std::map<std::string, double>& parameters, const Index3& root_cells);
/// The inverse, which leaves the program's own parameters.
void remove_yt_guard(std::map<std::string, double>& parameters, const Index3& root_cells);

}  // namespace meshpack::detail
