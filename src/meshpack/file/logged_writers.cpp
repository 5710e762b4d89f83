#include <meshpack/file/logged_writers.hpp>

namespace meshpack {

void write_snapshot(const Stream& stream, Fields& fields, const Snapshot& snapshot,
                    const std::filesystem::path& path) {
  detail::WarningLog log(fields.mesh().communicator());
  detail::write_logged(stream, fields, snapshot, path, log);
}

void write_checkpoint(const Stream& stream, Fields& fields, const Checkpoint& checkpoint,
                      const std::filesystem::path& path) {
  detail::WarningLog log(fields.mesh().communicator());
  detail::write_logged(stream, fields, checkpoint, path, log);
}

}  // namespace meshpack
