#pragma once

#include <cstddef>
#include <cstdint>

namespace meshpack::detail {

/// Host memory that the processes of a node can map. It has no name in any file system, so the
/// system frees it with its last mapping, however those processes end.
class SharedMemory {
 public:
  /// What another process needs to map it, for as long as the one that made it has it.
  struct Address {
    std::int64_t process;
    std::int64_t descriptor;
    std::uint64_t inode;
    std::uint64_t bytes;

    friend bool operator==(const Address&, const Address&) = default;
  };

  /// The system counts each as an open file. This lets the process open as many as it may, and says
  /// whether they may have any size.
  static bool lift_limits();

  /// These throw an Error if the system refuses. A GPU can copy from and to the memory.
  explicit SharedMemory(std::size_t bytes);
  explicit SharedMemory(const Address& address);
  /// Waits for the device.
  ~SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  std::byte* data() const { return data_; }
  const Address& address() const { return address_; }

 private:
  void map(int descriptor);

  Address address_;
  int descriptor_ = -1;  // only the maker keeps one
  std::byte* data_ = nullptr;
  bool pinned_ = false;
};

}  // namespace meshpack::detail
