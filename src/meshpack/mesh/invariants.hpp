#pragma once

#include <meshpack/mesh/mesh.hpp>

namespace meshpack::detail {

/// Throws on all ranks, naming a block, unless they all hold the same tree and partition, in which
/// the blocks cover the domain once, in curve order, each with an owner, and those that touch
/// differ by at most one level. Collective.
void check_invariants(const Mesh& mesh);

}  // namespace meshpack::detail
