#pragma once

#include <filesystem>
#include <string_view>

namespace meshpack::detail {

/// A file that is written under a temporary name, and takes its real one only when it is whole.
/// If it is never committed, the temporary is removed and an earlier file of that name stays.
class WholeFile {
 public:
  explicit WholeFile(const std::filesystem::path& path);
  ~WholeFile();
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;

  const std::filesystem::path& temporary() const { return temporary_; }
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
};

enum class WriteMode { replace, append };

/// Throws an Error with the path and the system's reason if any byte cannot be written.
void write_text(const std::filesystem::path& path, std::string_view text,
                WriteMode mode = WriteMode::replace);

}  // namespace meshpack::detail
