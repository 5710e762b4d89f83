// Writing together on a file system that sets no room aside, such as NFS.
#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_HDF5 && defined(__linux__)

#include <cerrno>
#include <csignal>
#include <fstream>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <meshpack/file/file_contents.hpp>
#include <meshpack/file/file_reader.hpp>

#include "support/messages.hpp"
#include "support/shared_folder.hpp"

static bool fallocate_is_supported = true;
static int fallocates_refused = 0;

// These take the place of the C library's, in all of this program. The library calls the second if
// HDF5 has it compiled with _FILE_OFFSET_BITS=64.
int test_fallocate(int descriptor, int mode, off_t offset, off_t length) __asm__("fallocate");
int test_fallocate64(int descriptor, int mode, off_t offset, off_t length) __asm__("fallocate64");

int test_fallocate(int descriptor, int mode, off_t offset, off_t length) {
  if (fallocate_is_supported)
    return static_cast<int>(syscall(SYS_fallocate, descriptor, mode, offset, length));
  ++fallocates_refused;
  errno = EOPNOTSUPP;
  return -1;
}

int test_fallocate64(int descriptor, int mode, off_t offset, off_t length) {
  return test_fallocate(descriptor, mode, offset, length);
}

namespace meshpack::test {
namespace {

class WithoutFallocate : public testing::Test {
 protected:
  static constexpr std::int64_t rows = 600'000;  // of each rank, and more than a batch

  WithoutFallocate() {
    fallocate_is_supported = false;
    fallocates_refused = 0;
    getrlimit(RLIMIT_FSIZE, &usual_limit);
    contents.add_part("rank", std::vector<std::int64_t>(rows, world.rank() + 1));
  }
  ~WithoutFallocate() override {
    fallocate_is_supported = true;
    setrlimit(RLIMIT_FSIZE, &usual_limit);
    std::signal(SIGXFSZ, usual_handler);
  }
  void SetUp() override {
    if (world.size() == 1 || detail::hdf5_kind() != std::string_view("parallel"))
      GTEST_SKIP() << "needs several ranks and a parallel HDF5";
  }

  static std::int64_t bytes_read() {
    std::string label;
    std::int64_t bytes = 0;
    std::ifstream("/proc/self/io") >> label >> bytes;
    return bytes;
  }

  const Communicator world = Communicator::world();
  const SharedFolder folder;
  detail::FileContents contents;
  rlimit usual_limit{};
  void (*usual_handler)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

TEST_F(WithoutFallocate, AFileIsWholeThoughNoRankReadsItBack) {
  write_file(world, folder / "a.h5", contents, true);  // MPI loads its plug-ins
  ASSERT_GT(world.all_reduce(std::int64_t{fallocates_refused}, Reduction::sum), 0);
  const std::int64_t earlier = bytes_read();
  write_file(world, folder / "a.h5", contents, true);
  EXPECT_LT(bytes_read() - earlier, rows);
  const detail::FileReader file(world, folder / "a.h5");
  EXPECT_TRUE(file.read_part<std::int64_t>("rank", rows * world.rank(), rows) ==
              std::vector<std::int64_t>(rows, world.rank() + 1));
}

TEST_F(WithoutFallocate, WritesThatRunOutOfRoomFailAndKeepTheEarlierFile) {
  folder.write("a.h5", "earlier");
  const detail::DatasetPart::Source source = contents.parts[0].source;
  // The room shrinks after it was checked: so that the last write is short, or that many fail.
  for (const std::int64_t room : {8 * rows * world.size() - 8, 12 * rows}) {
    contents.parts[0].source = [&](std::int64_t first, std::int64_t count) {
      const rlimit tight{static_cast<rlim_t>(room), usual_limit.rlim_max};
      setrlimit(RLIMIT_FSIZE, &tight);
      return source(first, count);
    };
    EXPECT_THAT([&] { write_file(world, folder / "a.h5", contents, true); },
                testing::ThrowsMessage<Error>(mentions("cannot write", "a.h5", "disk")));
    setrlimit(RLIMIT_FSIZE, &usual_limit);
    EXPECT_THAT(folder.names(), testing::ElementsAre("a.h5"));
    EXPECT_TRUE(folder.read("a.h5") == "earlier");
  }
}

}  // namespace
}  // namespace meshpack::test

#endif
