#include <cstdlib>
#include <numeric>

#include <gmock/gmock.h>

#include <meshpack/comm.hpp>

namespace meshpack::test {
namespace {

using testing::StrEq;
using testing::ThrowsMessage;

TEST(Communicator, ReducesBroadcastsAndGathers) {
  for (const Communicator& ranks : {Communicator::world(), Communicator()}) {
    const int last = ranks.size() - 1;
    EXPECT_EQ(ranks.all_reduce(std::int64_t{ranks.rank()}, Reduction::sum), last * (last + 1) / 2);
    EXPECT_EQ(ranks.all_reduce(0.5 + ranks.rank(), Reduction::min), 0.5);
    EXPECT_EQ(ranks.all_reduce(0.5 + ranks.rank(), Reduction::max), 0.5 + last);
    EXPECT_EQ(ranks.broadcast(std::string(ranks.rank(), 'x'), last), std::string(last, 'x'));

    std::vector<int> mine(ranks.rank());  // rank 0 has none
    std::iota(mine.begin(), mine.end(), ranks.rank() * (ranks.rank() - 1) / 2);
    std::vector<int> expected(last * (last + 1) / 2);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(ranks.all_gather<int>(mine), expected);
  }
}

TEST(Communicator, PassesMessagesRoundARing) {
  const Communicator ranks = Communicator::world();
  const int mine = ranks.rank();
  EXPECT_THROW((void)ranks.send({}, mine, 0), Error);
  EXPECT_THROW((void)ranks.receive({}, ranks.size(), 0), Error);
  if (ranks.size() == 1) return;

  const int previous = (mine + ranks.size() - 1) % ranks.size();
  int received = -1;
  Request in = ranks.receive(std::as_writable_bytes(std::span(&received, 1)), previous, 32767);
  Request out = ranks.send(std::as_bytes(std::span(&mine, 1)), (mine + 1) % ranks.size(), 32767);
  in.wait();
  out.wait();
  EXPECT_TRUE(in.test());
  EXPECT_EQ(received, previous);
}

TEST(Communicator, AnErrorOnOneRankIsThrownOnAll) {
  const Communicator ranks = Communicator::world();
  const auto fail_on_last = [&] {
    if (ranks.rank() == ranks.size() - 1) throw InputError("bad deck");
  };
  EXPECT_THAT([&] { ranks.agree(fail_on_last); }, ThrowsMessage<InputError>(StrEq("bad deck")));
  const auto fail_on_all = [&] { throw std::out_of_range(std::to_string(ranks.rank())); };
  EXPECT_THAT([&] { ranks.agree(fail_on_all); }, ThrowsMessage<Error>(StrEq("0")));
  EXPECT_NO_THROW(ranks.agree([] {}));
}

TEST(Harness, EndsAJobInWhichOneRankFailsWhileTheOthersWait) {
  if (!std::getenv("MESHPACK_TEST_HARNESS"))
    GTEST_SKIP() << "CTest runs this one, and expects it to fail";
  const Communicator ranks = Communicator::world();
  ASSERT_NE(ranks.rank(), 1);
  ranks.barrier();
}

#if MESHPACK_HAS_MPI
TEST(Communicator, WorksOnAnApplicationsSubCommunicator) {
  const Communicator world = Communicator::world();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world.rank() % 2, 0, &half);
  const Communicator ranks(half);
  MPI_Comm_free(&half);
  EXPECT_EQ(ranks.all_reduce(std::int64_t{1}, Reduction::sum),
            (world.size() + 1 - world.rank() % 2) / 2);
  EXPECT_THROW(Communicator{MPI_COMM_NULL}, Error);
}
#endif

}  // namespace
}  // namespace meshpack::test
