#pragma once

#include <meshpack/mesh/mesh.hpp>

namespace meshpack::detail {

/// Throws on all ranks, naming a block, unless they all hold the same tree and partition, in which
/// each block has an owner, and those that touch differ by at most one level, and by none round a
/// pole; and unless each rank's Topology agrees with the tree. Collective.
void check_invariants(const Mesh& mesh);

}  // namespace meshpack::detail
