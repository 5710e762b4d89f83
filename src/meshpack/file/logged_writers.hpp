#pragma once

#include <meshpack/file/checkpoint.hpp>
#include <meshpack/file/snapshot.hpp>
#include <meshpack/file/warning_log.hpp>

// The writers of files, for a caller that counts their warnings and wants each only once.

namespace meshpack::detail {

void write_logged(const Stream& stream, Fields& fields, const Snapshot& snapshot,
                  const std::filesystem::path& path, WarningLog& log);
void write_logged(const Stream& stream, Fields& fields, const Checkpoint& checkpoint,
                  const std::filesystem::path& path, WarningLog& log);

}  // namespace meshpack::detail
