#pragma once

#include <string>

#include <meshpack/exec/memory.hpp>

namespace meshpack::detail {

/// A name that kernels on any stream can print. Making one waits for the default stream.
class DeviceName {
 public:
  DeviceName() = default;
  explicit DeviceName(const std::string& name)
      : letters_(allocate<DeviceView<char*>>(Stream(), "name", name.size() + 1)) {
    copy_bytes(Stream(), letters_.data(), name.c_str(), letters_.size());
    Stream().wait();
  }

  /// Null if it was given no name.
  const char* get() const { return letters_.data(); }

 private:
  DeviceView<char*> letters_;
};

}  // namespace meshpack::detail
