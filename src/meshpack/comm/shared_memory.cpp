#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <meshpack/comm/shared_memory.hpp>
#include <meshpack/core/error.hpp>
#include <meshpack/exec/backend.hpp>

namespace meshpack::detail {
namespace {

[[noreturn]] void refuse_sharing(int descriptor, std::uint64_t bytes) {
  const int cause = errno;
  if (descriptor >= 0) close(descriptor);
  throw Error(fmt::format(
      "{}cannot share {} bytes of messages with the other ranks of this node ({}); "
      "MESHPACK_SHARE_MEMORY=0 leaves them to MPI",
      cause == ENOMEM ? "out of memory: " : "", bytes, std::generic_category().message(cause)));
}

}  // namespace

bool SharedMemory::lift_limits() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

SharedMemory::SharedMemory(std::size_t bytes)
    : descriptor_(memfd_create("meshpack messages", MFD_CLOEXEC)) {
  struct stat status{};
  if (descriptor_ < 0 || ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0 ||
      fstat(descriptor_, &status) != 0)
    refuse_sharing(descriptor_, bytes);
  address_ = {getpid(), descriptor_, status.st_ino, bytes};
  map(descriptor_);
}

SharedMemory::SharedMemory(const Address& address) : address_(address) {
  // Ranks in containers may number their processes alike, so the path may lead to another file.
  const std::string path = fmt::format("/proc/{}/fd/{}", address.process, address.descriptor);
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) refuse_sharing(-1, address.bytes);
  errno = ESRCH;
  if (status.st_ino != address.inode || std::cmp_not_equal(status.st_size, address.bytes))
    refuse_sharing(-1, address.bytes);
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) refuse_sharing(-1, address.bytes);
  map(descriptor);
  close(descriptor);
}

void SharedMemory::map(int descriptor) {
  void* const data =
      mmap(nullptr, address_.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (data == MAP_FAILED) refuse_sharing(descriptor, address_.bytes);
  data_ = static_cast<std::byte*>(data);
  pinned_ = pin_host_memory(data_, address_.bytes);
}

SharedMemory::~SharedMemory() {
  if (!device_is_host) Kokkos::fence("meshpack: unmap shared memory");
  if (pinned_) unpin_host_memory(data_);
  munmap(data_, address_.bytes);
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace meshpack::detail
