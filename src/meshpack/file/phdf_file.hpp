#pragma once

#include <meshpack/file/block_rows.hpp>
#include <meshpack/file/snapshot.hpp>

namespace meshpack::detail {

/// The newest `MeshpackFormat`: the one that we write.
inline constexpr std::int32_t meshpack_format = 1;

/// The layout of a snapshot, which a checkpoint extends; see docs/output.md. Collective.
FileContents phdf_contents(BlockRows& rows, const Snapshot& snapshot);

}  // namespace meshpack::detail
