#include <cerrno>
#include <cstdio>
#include <system_error>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/io/whole_file.hpp>

namespace meshpack::detail {
namespace {

[[noreturn]] void throw_unwritable(const std::filesystem::path& path,
                                   const std::error_code& reason) {
  throw Error(fmt::format("cannot write {}: {}", path.string(), reason.message()));
}

}  // namespace

WholeFile::WholeFile(const std::filesystem::path& path)
    : path_(path), temporary_(path.string() + ".partial") {}

WholeFile::~WholeFile() {
  std::error_code ignored;
  std::filesystem::remove(temporary_, ignored);
}

void WholeFile::commit() {
  std::error_code reason;
  std::filesystem::rename(temporary_, path_, reason);
  if (reason) throw_unwritable(path_, reason);
}

void write_text(const std::filesystem::path& path, std::string_view text, WriteMode mode) {
  std::FILE* const file = std::fopen(path.c_str(), mode == WriteMode::append ? "ab" : "wb");
  if (!file) throw_unwritable(path, {errno, std::generic_category()});
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (std::fclose(file) != 0 || !written) throw_unwritable(path, {errno, std::generic_category()});
}

}  // namespace meshpack::detail
