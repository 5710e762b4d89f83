#include <atomic>
#include <ctime>
#include <latch>
#include <thread>

#include <gmock/gmock.h>

#include <meshpack/task.hpp>

#include "task/numbers.hpp"

namespace meshpack::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StrEq;
using testing::ThrowsMessage;

TEST(TaskGraph, OneThreadRunsTheEarliestReadyTaskOnTheCaller) {
  std::string order;
  TaskGraph graph;
  const auto add = [&](const std::string& name) {
    return graph.add(name, [&order, name, caller = std::this_thread::get_id()] {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      order += name;
    });
  };
  Executor executor;
  executor.run(graph);

  const auto a = add("a"), b = add("b"), c = add("c"), d = add("d");
  c.precede(a, a);
  executor.run(graph);
  executor.run(graph);
  b.succeed(d, a);
  executor.run(graph);
  EXPECT_EQ(order, std::string("bcad") + "bcad" + "cadb");
}

TEST(TaskGraph, RefusesACycleAndNamesItsTasks) {
  TaskGraph graph;
  const auto add = [&](const char* name) { return graph.add(name, [] { FAIL(); }); };
  const auto after = add("after"), before = add("before"), a = add("a"), b = add("b"), c = add("c");
  a.succeed(before, c).precede(b);
  b.precede(c, after);
  EXPECT_THAT([&] { Executor().run(graph); },
              ThrowsMessage<Error>(StrEq("the task graph has a cycle: 'b' -> 'c' -> 'a' -> 'b'")));
  EXPECT_THAT(graph.to_dot(), HasSubstr("t4 -> t2;"));

  TaskGraph loop;
  const auto only = loop.add("only", [] {});
  only.precede(only);
  EXPECT_THAT([&] { Executor().run(loop); }, ThrowsMessage<Error>(HasSubstr("'only' -> 'only'")));
}

TEST(TaskGraph, RefusesMisuse) {
  EXPECT_THROW(Executor(0), Error);
  Executor executor;
  EXPECT_THROW(executor.finish_trace(), Error);
  TaskGraph graph;
  TaskGraph other;
  int runs = 0;
  const auto task = graph.add("task", [&] {
    ++runs;
    EXPECT_THROW(graph.add("late", [] {}), Error);
    EXPECT_THROW(executor.run(other), Error);
    EXPECT_THROW(Executor().run(graph), Error);
  });
  EXPECT_THROW(task.precede(other.add("stranger", [] {})), Error);
  EXPECT_THROW(task.pin(Stream()), Error);
  executor.run(graph);
  EXPECT_EQ(runs, 1);
}

TEST(TaskGraph, AnExceptionCancelsWhatDependsOnItAndTheGraphRunsAgain) {
  for (const int threads : {1, 3}) {
    const Numbers numbers(1);
    bool fails = true;
    std::atomic<int> dependents = 0;
    TaskGraph graph(StreamPool(2));
    const auto faulty = graph.add("faulty", [&]() -> Task<> {
      co_await yield();
      if (fails) throw std::domain_error("no good");
    });
    const auto bystander = graph.add("bystander", [&](const Stream& s) { numbers.set(s, 0, 7); });
    graph.add("child", [&] { ++dependents; })
        .succeed(faulty, bystander)
        .precede(graph.add("grandchild", [&](const Stream&) { ++dependents; }));

    Executor executor(threads);
    EXPECT_THAT([&] { executor.run(Stream(), graph); },
                ThrowsMessage<std::domain_error>(StrEq("no good")));
    EXPECT_EQ(dependents, 0);
    EXPECT_EQ(numbers[0], 7);
    fails = false;
    executor.run(graph);
    EXPECT_EQ(dependents, 2);
  }
}

TEST(Executor, WakesAThreadForEachReadyTask) {
  Executor executor(4);
  std::latch all_running(4);
  std::atomic<int> met = 0;
  TaskGraph graph;
  const auto nap =
      graph.add("nap", [] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
  for (int n = 0; n < 4; ++n) {
    nap.precede(graph.add("meet", [&] {
      all_running.arrive_and_wait();
      ++met;
    }));
  }
  executor.run(graph);
  EXPECT_EQ(met, 4);
}

TEST(Executor, IdleWorkersSleep) {
  Executor executor(4);
  TaskGraph graph;
  const auto nap = [] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  graph.add("nap", nap);
  executor.run(graph);
  const std::clock_t before = std::clock();
  executor.run(graph);
  nap();
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 20);  // one spinning thread uses twice that
}

TEST(TaskGraph, DrawsChainsOnOneStreamAndBranchesOnOthers) {
  TaskGraph graph(StreamPool(2));
  const auto add = [&](const char* name) { return graph.add(name, [](const Stream&) {}); };
  const auto top = add("top"), left = add("left"), right = add("right"), bottom = add("bottom");
  top.precede(left, right);
  bottom.succeed(left, right).precede(graph.add("say \"done\"", [] {}));
  EXPECT_EQ(graph.to_dot(), R"(digraph tasks {
  t0 [label="top\nstream 0", shape=box];
  t1 [label="left\nstream 0", shape=box];
  t2 [label="right\nstream 1", shape=box];
  t3 [label="bottom\nstream 0", shape=box];
  t4 [label="say \"done\""];
  t0 -> t1;
  t0 -> t2 [style=dashed];
  t1 -> t3;
  t2 -> t3 [style=dashed];
  t3 -> t4 [style=dashed];
}
)");
}

TEST(Executor, TracesThreadsAndStreams) {
  TaskGraph graph;
  graph.add("on\\host", [] {}).precede(graph.add("on device", [](const Stream&) {}));
  Executor executor;
  executor.start_trace();
  executor.run(graph);
  const std::string trace = executor.finish_trace();
  EXPECT_THAT(trace, testing::StartsWith(R"({"traceEvents":[)"));
  EXPECT_THAT(trace, HasSubstr(R"("tid":1,"name":"thread_name","args":{"name":"thread 0"})"));
  EXPECT_THAT(trace, HasSubstr(R"("tid":2,"name":"thread_name","args":{"name":"stream 0"})"));
  EXPECT_THAT(trace, HasSubstr(R"("tid":1,"name":"on\\host","ts":)"));
  EXPECT_THAT(trace, HasSubstr(R"("tid":2,"name":"on device","ts":)"));

  executor.run(graph);
  executor.start_trace();
  EXPECT_THAT(executor.finish_trace(), Not(HasSubstr("device")));
}

}  // namespace
}  // namespace meshpack::test
