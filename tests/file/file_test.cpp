// Datasets that the ranks write and read together.
#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_HDF5

#include <numeric>
#include <random>

#include <sys/resource.h>

#include <meshpack/file/file_contents.hpp>
#include <meshpack/file/file_reader.hpp>

#include "support/messages.hpp"
#include "support/shared_folder.hpp"

namespace meshpack::test {
namespace {

/// Each test runs with collective writes, and through rank 0 as with a serial HDF5.
class SharedFile : public testing::TestWithParam<bool> {
 protected:
  static std::vector<std::int64_t> counting(std::int64_t first, std::int64_t count) {
    std::vector<std::int64_t> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
  }

  /// A column of the numbers below `total`, of which the last rank but one holds none.
  detail::FileContents column(std::int64_t total) const {
    const auto start = [&](int rank) {
      return rank == 0 ? 0 : rank == world.size() ? total : total / 5;
    };
    const std::int64_t first = start(world.rank());
    detail::FileContents contents;
    contents.add_part("table/n", counting(first, start(world.rank() + 1) - first));
    return contents;
  }

  void write(const detail::FileContents& contents) const {
    write_file(world, folder / "a.h5", contents, GetParam());
  }

  void expect_failure(const detail::FileContents& contents, const std::string& cause) const {
    const std::string earlier = folder.read("a.h5");
    EXPECT_THAT([&] { write(contents); }, testing::ThrowsMessage<Error>(mentions("a.h5", cause)));
    EXPECT_THAT(folder.names(), testing::ElementsAre("a.h5"));
    EXPECT_EQ(folder.read("a.h5"), earlier);
  }

  const Communicator world = Communicator::world();
  const SharedFolder folder;
};

INSTANTIATE_TEST_SUITE_P(Collective, SharedFile, testing::Bool());

TEST_P(SharedFile, AnyRankReadsAnyRunOfRowsThatTookSeveralBatches) {
  constexpr std::int64_t total = 700'000;
  detail::FileContents contents = column(total);
  contents.add_part("table/none", std::vector<double>());
  write(contents);

  const detail::FileReader file(world, folder / "a.h5");
  EXPECT_THAT(file.datasets_in("table"), testing::ElementsAre("n", "none"));
  EXPECT_THAT(file.read_part<double>("table/none", 0, 0), testing::IsEmpty());
  const std::int64_t overlapping = 1000 - world.rank();
  EXPECT_EQ(file.read_part<std::int64_t>("table/n", overlapping, 50), counting(overlapping, 50));
  const std::int64_t first = total * world.rank() / world.size();
  const std::int64_t count = total * (world.rank() + 1) / world.size() - first;
  EXPECT_TRUE(file.read_part<std::int64_t>("table/n", first, count) == counting(first, count));
  EXPECT_THAT(input_error_of([&] { file.read_part<std::int64_t>("table/n", total, 1); }),
              mentions("a.h5", "too few rows"));
  EXPECT_THAT(input_error_of([&] { file.read_part<double>("table/n", 0, 1); }),
              mentions("another shape or type"));
}

TEST_P(SharedFile, OneChangedBitIsNoticedEvenOutsideTheRowsThatAreRead) {
  write(column(10'000));
  std::string bytes = folder.read("a.h5");
  bytes[bytes.size() / 2] ^= 4;
  folder.write("a.h5", bytes);
  const detail::FileReader file(world, folder / "a.h5");
  const auto refusal = mentions("a.h5", "/table/n does not match its checksum");
  EXPECT_THAT(input_error_of([&] { file.read_part<std::int64_t>("table/n", 0, 1); }), refusal);
  EXPECT_THAT(input_error_of([&] { file.read_list<std::vector<std::int64_t>>("table/n"); }),
              refusal);
  EXPECT_THAT(input_error_of([&] { file.verify(); }), refusal);
}

TEST_P(SharedFile, AFailureOnOneRankReachesAllAndKeepsTheEarlierFile) {
  write(column(10));
  for (const int failing : {0, world.size() - 1}) {
    detail::FileContents contents = column(100);
    if (world.rank() == failing) {
      contents.parts[0].source = [](std::int64_t, std::int64_t) -> const void* {
        throw Error("the device is lost");
      };
    }
    expect_failure(contents, "the device is lost");
  }
  if (world.size() == 1) return;
  detail::FileContents contents = column(100);
  if (world.rank() == 1) contents.parts.clear();
  expect_failure(contents, "variables differ");
}

TEST_P(SharedFile, ASizeLimitFailsOnRankZeroAndIsAvoidedOnOthers) {
  write(column(10));
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const auto limit_rank = [&](int rank) {
    const rlimit tight{100'000, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, world.rank() == rank ? &tight : &usual);
  };
  limit_rank(0);
  expect_failure(column(50'000), "File too large");
  limit_rank(2);
  write(column(50'000));
  limit_rank(-1);
  EXPECT_TRUE(
      detail::FileReader(world, folder / "a.h5").read_list<std::vector<std::int64_t>>("table/n") ==
      counting(0, 50'000));
}

TEST(Checksum, AddsUpOverAnySplitAndSeesSwapsAndLostZeros) {
  std::mt19937_64 random(1);
  const detail::Dataset dataset{"pairs", detail::NumberType::uint64, {2}};
  std::vector<std::uint64_t> values(200);
  for (std::uint64_t& value : values) value = random();
  const std::uint64_t whole = dataset.checksum(0, 100, values.data());
  for (int split = 0; split < 100; ++split) {
    EXPECT_EQ(dataset.checksum(0, split, values.data()) +
                  dataset.checksum(split, 100 - split, &values[2 * split]),
              whole);
    std::vector<std::uint64_t> changed = values;
    std::swap(changed[split], changed[100 + random() % 100]);
    EXPECT_NE(dataset.checksum(0, 100, changed.data()), whole);
    changed = values;
    changed[split] ^= 1ULL << 63;
    changed[split + 1] ^= 1ULL << 63;
    EXPECT_NE(dataset.checksum(0, 100, changed.data()), whole);
  }
  const std::vector<std::uint64_t> zeros(4);
  EXPECT_NE(dataset.checksum(0, 2, zeros.data()), dataset.checksum(0, 1, zeros.data()));
}

}  // namespace
}  // namespace meshpack::test

#endif
