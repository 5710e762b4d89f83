#pragma once

#include <meshpack/file/warning_log.hpp>
#include <meshpack/picture/picture.hpp>

namespace meshpack::detail {

/// `write_picture`, for a caller that counts its warnings and wants each only once.
void write_logged(const Stream& stream, Fields& fields, const Picture& picture,
                  const std::filesystem::path& path, WarningLog& log);

}  // namespace meshpack::detail
