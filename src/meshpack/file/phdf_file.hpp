#pragma once

#include <meshpack/file/block_rows.hpp>
#include <meshpack/file/snapshot.hpp>

namespace meshpack::detail {

/// The newest `MeshpackFormat`: the one that we write.
inline constexpr std::int32_t meshpack_format = 1;

/// A snapshot has integer fields as integers. A checkpoint has them as they are stored, so that it
/// can lose nothing.
enum class IntegerFields { as_integers, as_stored };

/// The layout of a snapshot, which a checkpoint extends; see docs/output.md. Collective.
FileContents phdf_contents(BlockRows& rows, const Snapshot& snapshot, IntegerFields integers);

}  // namespace meshpack::detail
