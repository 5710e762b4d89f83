#pragma once

#include <meshpack/file/file_contents.hpp>
#include <meshpack/mesh/mesh.hpp>

// The x, y and z of the corners of a curved mesh's cells, which XDMF cannot derive from the faces.

namespace meshpack::detail {

/// Its rows are blocks of [x3, x2, x1, 3]. An inactive axis has one node, so that a mesh of two
/// dimensions is a surface, and not a ring that is one straight cell round.
Dataset grid_nodes_dataset(const Mesh& mesh);

/// Adds that dataset. Its rows are computed as they are written, so the mesh must last until then.
void add_grid_nodes(FileContents& file, const Mesh& mesh, int compression_level);

}  // namespace meshpack::detail
