#pragma once

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include <unistd.h>

#include <meshpack/comm.hpp>

namespace meshpack::test {

/// An empty folder that all ranks share, and that goes with this object. Collective.
class SharedFolder {
 public:
  SharedFolder()
      : path_(std::filesystem::temp_directory_path() /
              ranks_.broadcast("meshpack-test-" + std::to_string(getpid()))) {
    ranks_.agree([&] {
      if (ranks_.rank() != 0) return;
      std::filesystem::remove_all(path_);
      std::filesystem::create_directories(path_);
    });
  }
  ~SharedFolder() {
    ranks_.barrier();
    if (ranks_.rank() == 0) std::filesystem::remove_all(path_);
  }
  SharedFolder(const SharedFolder&) = delete;
  SharedFolder& operator=(const SharedFolder&) = delete;

  std::string operator/(const std::string& name) const { return path_ / name; }

  std::set<std::string> names() const {
    ranks_.barrier();
    std::set<std::string> all;
    for (const auto& entry : std::filesystem::directory_iterator(path_))
      all.insert(entry.path().filename());
    ranks_.barrier();
    return all;
  }

  std::string read(const std::string& name) const {
    std::ostringstream bytes;
    if (ranks_.rank() == 0) bytes << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return ranks_.broadcast(bytes.str());
  }

  void write(const std::string& name, const std::string& bytes) const {
    ranks_.barrier();
    if (ranks_.rank() == 0) std::ofstream(path_ / name, std::ios::binary) << bytes;
    ranks_.barrier();
  }

 private:
  Communicator ranks_ = Communicator::world();
  std::filesystem::path path_;
};

}  // namespace meshpack::test
