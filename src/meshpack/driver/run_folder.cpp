#include <cerrno>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <meshpack/driver/run_folder.hpp>
#include <meshpack/file/whole_file.hpp>

namespace meshpack::detail {

RunFolder::RunFolder(std::filesystem::path folder, std::string stem)
    : folder_(std::move(folder)), stem_(std::move(stem)) {
  std::error_code reason;
  std::filesystem::create_directories(folder_, reason);
  if (reason) {
    throw InputError(
        fmt::format("cannot create the output folder {}: {}", folder_.string(), reason.message()));
  }
  try {
    write_text(WholeFile(folder_ / fmt::format(".meshpack-{}", getpid())).temporary(),
               "writable\n");
  } catch (const Error& error) {
    throw InputError(
        fmt::format("the output folder {} takes no files ({})", folder_.string(), error.what()));
  }
}

RunFolder::~RunFolder() {
  if (lock_ < 0) return;
  unlink(lock_path().c_str());
  close(lock_);
}

bool RunFolder::lock() {
  while (lock_ < 0) {
    const int file = open(lock_path().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) return false;
    if (flock(file, LOCK_EX | LOCK_NB) != 0) {
      const bool is_held = errno == EWOULDBLOCK;
      close(file);
      if (!is_held) return false;
      throw InputError(fmt::format(
          "another run is writing files named '{}' in {}; give this one another folder with -d, "
          "or another job/problem_id",
          stem_, std::filesystem::absolute(folder_).lexically_normal().string()));
    }
    // A run that ended just now has taken away the file that was opened.
    struct stat held{};
    struct stat named{};
    if (fstat(file, &held) == 0 && stat(lock_path().c_str(), &named) == 0 &&
        held.st_ino == named.st_ino) {
      lock_ = file;
    } else {
      close(file);
    }
  }
  return true;
}

std::filesystem::path RunFolder::set_aside(const std::vector<RunFile>& files) const {
  int number = 1;
  const auto subfolder = [&] { return folder_ / fmt::format("{}.earlier.{}", stem_, number); };
  while (std::filesystem::exists(subfolder())) ++number;
  std::filesystem::create_directory(subfolder());
  for (const RunFile& file : files)
    std::filesystem::rename(file.path, subfolder() / file.path.filename());
  return subfolder();
}

}  // namespace meshpack::detail
