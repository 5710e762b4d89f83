#pragma once

#include <meshpack/file/block_rows.hpp>
#include <meshpack/file/snapshot.hpp>

namespace meshpack::detail {

/// A file has the lowest `MeshpackFormat` whose readers understand it. The second is that of curved
/// and stretched meshes, which a reader of the first would take for uniform ones.
inline constexpr std::int32_t first_meshpack_format = 1;
inline constexpr std::int32_t curved_meshpack_format = 2;
inline constexpr std::int32_t newest_meshpack_format = curved_meshpack_format;

/// A snapshot has integer fields as integers. A checkpoint has them as they are stored, so that it
/// can lose nothing.
enum class IntegerFields { as_integers, as_stored };

/// The layout of a snapshot, which a checkpoint extends; see docs/output.md. Collective.
FileContents phdf_contents(BlockRows& rows, const Snapshot& snapshot, IntegerFields integers);

}  // namespace meshpack::detail
