// Collective calls in independent tasks, which the ranks reach in different orders.
#include <array>
#include <random>
#include <thread>

#include <gmock/gmock.h>

#include <meshpack/comm.hpp>
#include <meshpack/task.hpp>

namespace meshpack::test {
namespace {

/// Every kind of collective, on values that only the task of this number has.
void expect_own_results(const Communicator& ranks, int task) {
  const int size = ranks.size();
  EXPECT_EQ(ranks.all_reduce(std::int64_t{task}, Reduction::sum), task * size);
  EXPECT_EQ(ranks.broadcast(std::string(task, 'x'), task % size), std::string(task, 'x'));
  EXPECT_EQ(ranks.all_gather<int>(std::vector(task % 3, task)), std::vector(task % 3 * size, task));
  ranks.barrier();
  EXPECT_EQ(ranks.duplicate().all_reduce(0.5 * task + ranks.rank(), Reduction::min), 0.5 * task);
  const auto fail_on_one_rank = [&] {
    if (ranks.rank() == task % size) throw Error(std::to_string(task));
  };
  try {
    ranks.agree(fail_on_one_rank);
    ADD_FAILURE() << "an error went missing";
  } catch (const Error& error) {
    ranks.barrier();  // with an exception in hand, while other tasks throw theirs
    EXPECT_EQ(error.what(), std::to_string(task));
    EXPECT_THAT([] { throw; }, testing::ThrowsMessage<Error>(testing::StrEq(std::to_string(task))));
  }
}

/// Makes this rank late, and lets other tasks overtake.
Task<> dawdle(unsigned seed) {
  std::mt19937 random(seed);
  for (unsigned turns = random() % 4; turns > 0; --turns) {
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 200));
    co_await yield();
  }
}

TEST(CollectivesInTasks, KeepTheirOwnValuesInAnyOrder) {
  const std::array ranks{Communicator::world(), Communicator::world()};
  const auto rank = static_cast<unsigned>(ranks[0].rank());
  for (unsigned seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    TaskGraph graph(StreamPool(2));
    // The ranks differ in their other tasks, and in the order in which they add these.
    for (unsigned n = 0; n < rank; ++n) graph.add("own block", [] {});
    std::array tasks{0, 1, 2, 3, 4, 5};
    std::ranges::shuffle(tasks, std::mt19937(seed + 10 * rank));
    for (const int task : tasks) {
      const Communicator& group = ranks[task / 3];
      const std::string name = "task " + std::to_string(task);
      const unsigned delay = 100 * seed + 10 * rank + task;
      if (task % 3 == 0) {
        graph
            .add(name,
                 [&group, task, delay]() -> Task<> {
                   co_await dawdle(delay);
                   expect_own_results(group, task);
                 })
            .uses_mpi();
      } else {
        graph.add("delay", [delay] { return dawdle(delay); })
            .precede(task % 3 == 1
                         ? graph.add(name, [&group, task] { expect_own_results(group, task); })
                               .uses_mpi()
                         : graph
                               .add(name, [&group, task](
                                              const Stream&) { expect_own_results(group, task); })
                               .uses_mpi());
      }
    }
    Executor executor(seed % 2 == 0 ? 1 : 3);
    for (int run = 0; run < 2; ++run) executor.run(graph);
  }
}

TEST(CollectivesInTasks, ARankThatWaitsInOneStillSendsWhatAnotherNeedsFirst) {
  const Communicator ranks = Communicator::world();
  if (ranks.size() == 1) GTEST_SKIP() << "needs two ranks";
  std::int64_t total = 0;
  TaskGraph graph;
  const auto sum =
      graph.add("sum", [&] { total = ranks.all_reduce(std::int64_t{1}, Reduction::sum); });
  if (ranks.rank() == 0) graph.add("send", [&] { ranks.send({}, 1, 0).wait(); });
  if (ranks.rank() == 1) graph.add("receive", [&] { ranks.receive({}, 0, 0).wait(); }).precede(sum);
  Executor().run(graph);
  EXPECT_EQ(total, ranks.size());
}

TEST(CollectivesInTasks, WorkInGraphsThatRunInsideTasks) {
  const Communicator ranks = Communicator::world();
  TaskGraph outer;
  for (int n = 0; n < 3; ++n) {
    const int task = (n + ranks.rank()) % 3;
    outer.add("outer " + std::to_string(task), [&ranks, task] {
      TaskGraph inner;
      for (int part = 0; part < 2; ++part)
        inner.add("inner", [&ranks, task, part] { expect_own_results(ranks, 2 * task + part); });
      Executor().run(inner);
    });
  }
  Executor().run(outer);
}

TEST(CollectivesInTasks, GoByTheOrderOfAddingWhereNamesDoNotMatch) {
  const Communicator ranks = Communicator::world();
  if (ranks.size() == 1) GTEST_SKIP() << "needs two ranks";
  const std::string own_name = "on rank " + std::to_string(ranks.rank());
  for (const std::string& name : {own_name, std::string("namesake")}) {
    TaskGraph graph;
    for (int n = 0; n < ranks.rank(); ++n) graph.add(name, [] {});
    for (int task = 1; task < 4; ++task)
      graph.add(name, [&ranks, task] { expect_own_results(ranks, task); });
    Executor().run(graph);
  }

  // A receive is waiting all the while, for a message that is sent only afterwards.
  TaskGraph graph;
  const int next = (ranks.rank() + 1) % ranks.size();
  const int last = (ranks.rank() + ranks.size() - 1) % ranks.size();
  graph.add("receive", [&]() -> Task<> { co_await ranks.receive({}, last, 0); });
  graph.add(own_name, [&] { EXPECT_EQ(ranks.broadcast(own_name), "on rank 0"); })
      .precede(graph.add("send", [&] { ranks.send({}, next, 0).wait(); }));
  Executor().run(graph);
}

TEST(CollectivesInTasks, WaitForTheirNamesakeHoweverLateItIs) {
  const Communicator ranks = Communicator::world();
  TaskGraph graph;
  const std::array sums{graph.add("a", [&] { expect_own_results(ranks, 1); }),
                        graph.add("b", [&] { expect_own_results(ranks, 2); })};
  const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
  graph
      .add("delay",
           [until]() -> Task<> {
             while (std::chrono::steady_clock::now() < until) co_await yield();
           })
      .precede(sums[ranks.rank() % 2]);
  Executor().run(graph);
}

TEST(CollectivesInTasks, ThatCannotBeMatchedAreAnErrorOnEveryRank) {
  const Communicator ranks = Communicator::world();
  if (ranks.size() == 1) GTEST_SKIP() << "needs two ranks";
  TaskGraph graph;
  for (int n = 0; n <= ranks.rank(); ++n) graph.add("uneven", [&] { ranks.barrier(); });
  EXPECT_THAT([&] { Executor().run(graph); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("the same name on every rank")));
  expect_own_results(ranks, 4);
}

TEST(CollectivesInTasks, NeedTheMarkWhereAnyThreadCouldRunThem) {
  const Communicator ranks = Communicator::world();
  if (ranks.size() == 1 || detail::mpi_allows_concurrent_calls()) GTEST_SKIP() << "any thread may";
  TaskGraph graph;
  graph.add("unmarked", [&] { ranks.barrier(); });
  EXPECT_THAT([&] { Executor(2).run(graph); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("'unmarked' makes a collective")));
}

}  // namespace
}  // namespace meshpack::test
