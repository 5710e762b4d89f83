// Rows that are written while the next are made.
#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_HDF5 && defined(__linux__)

#include <atomic>
#include <cerrno>
#include <csignal>

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <meshpack/file/file_reader.hpp>
#include <meshpack/file/logged_writers.hpp>

#include "support/meshes.hpp"
#include "support/messages.hpp"
#include "support/shared_folder.hpp"

static std::atomic<bool> next_flush_fails = false;

// This takes the place of the C library's. Like that, it tells of a failure only once.
int test_fsync(int descriptor) __asm__("fsync");
int test_fsync(int descriptor) {
  if (!next_flush_fails.exchange(false)) return static_cast<int>(syscall(SYS_fsync, descriptor));
  errno = EIO;
  return -1;
}

namespace meshpack::test {
namespace {

class OverlappedWrites : public testing::Test {
 protected:
  const Stream stream{};
  const Communicator world = Communicator::world();
  const SharedFolder folder;
};

TEST_F(OverlappedWrites, EveryValueArrivesWhetherABatchHoldsOneBlockOrSeveral) {
  constexpr int cells = 1 << 15;
  constexpr int blocks = 10;
  Fields fields(Mesh(world, {.cells = {blocks * cells, 1, 1},
                             .block_cells = {cells, 1, 1},
                             .upper = {blocks * cells, 1, 1}}));
  Snapshot snapshot{.collective = false, .xdmf = false};
  for (const int components : {1, 5, 9}) {  // of which a batch holds 16 blocks, 3 and 1
    const Field field =
        fields.add(stream, "of " + std::to_string(components), {.components = components});
    set_interior(fields, field, [](const Vec<3>& x, int n) { return 10 * (x[0] - 0.5) + n; });
    snapshot.variables.emplace_back(field);
  }
  const auto expect_values = [&]<class Stored>(Stored) {
    snapshot.single_precision = sizeof(Stored) == 4;
    write_snapshot(stream, fields, snapshot, folder / "a.phdf");
    const detail::FileReader file(world, folder / "a.phdf");
    for (const Variable& variable : snapshot.variables) {
      const int components = variable.declaration().components();
      const auto values = file.read_list<std::vector<Stored>>(variable.declaration().name(),
                                                              {components, 1, 1, cells});
      ASSERT_EQ(std::ssize(values), blocks * components * cells);
      int wrong = 0;
      for (int n = 0; n < blocks * components * cells; ++n) {
        const int array = n / cells;
        const int expected = 10 * (array / components * cells + n % cells) + array % components;
        wrong += values[n] != static_cast<Stored>(expected);
      }
      EXPECT_EQ(wrong, 0) << components;
    }
  };
  expect_values(0.0);
  expect_values(0.0F);
  EXPECT_THAT(folder.names(), testing::ElementsAre("a.phdf"));
}

TEST_F(OverlappedWrites, AWriteThatFailsInTheBackgroundReachesAllRanks) {
  constexpr std::int64_t rows = 800'000;
  folder.write("a.h5", "earlier");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const auto usual_handler = std::signal(SIGXFSZ, SIG_IGN);
  // The room shrinks after it was checked: so that the last write is short, or that many fail.
  for (const std::int64_t room : {8 * rows * world.size() - 8, rows}) {
    detail::FileContents contents;
    contents.add_part("n", std::vector<std::int64_t>(rows, 1));
    detail::DatasetPart& part = contents.parts[0];
    part.source = [&, source = part.source](std::int64_t first, std::int64_t count) {
      const rlimit tight{static_cast<rlim_t>(room), usual.rlim_max};
      setrlimit(RLIMIT_FSIZE, &tight);
      return source(first, count);
    };
    EXPECT_THAT([&] { write_file(world, folder / "a.h5", contents, false); },
                testing::ThrowsMessage<Error>(mentions("a.h5", "File too large")));
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_THAT(folder.names(), testing::ElementsAre("a.h5"));
    EXPECT_EQ(folder.read("a.h5"), "earlier");
  }
  std::signal(SIGXFSZ, usual_handler);
}

TEST_F(OverlappedWrites, AFlushThatFailsInTheBackgroundReachesAllRanks) {
  detail::FileContents contents;
  contents.add_part("n", std::vector<std::int64_t>(world.rank() == 0 ? 3'000'000 : 1));
  for (const bool collective : {false, true}) {
    next_flush_fails = world.rank() == 0;
    EXPECT_THAT([&] { write_file(world, folder / "a.h5", contents, collective); },
                testing::ThrowsMessage<Error>(mentions("a.h5", "Input/output error")));
    EXPECT_THAT(folder.names(), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace meshpack::test

#endif
