// Seeded random graphs of every kind of task. Tasks share plain integers, so a missing edge gives a
// wrong number, or a report from ThreadSanitizer.
#include <random>

#include <gtest/gtest.h>

#include <meshpack/task.hpp>

#include "support/compute_sanitizer.hpp"
#include "task/numbers.hpp"

namespace meshpack::test {
namespace {

struct Recipe {
  int first;  // the tasks that it reads, or Numbers::zero
  int second;
  int kind;
};

constexpr int task_kinds = 8;

class RandomGraph {
 public:
  RandomGraph(std::mt19937& random, const StreamPool& pool, int size)
      : pool_(pool), graph_(pool), numbers_(size) {
    const int reach = 1 + static_cast<int>(random() % size);  // from a chain to a wide graph
    std::vector<TaskGraph::Node> nodes;
    for (int n = 0; n < size; ++n) {
      const auto earlier = [&] {
        return std::max(n - 1 - static_cast<int>(random() % reach), int{Numbers::zero});
      };
      recipes_.push_back({earlier(), earlier(), static_cast<int>(random() % task_kinds)});
      nodes.push_back(add(n));
      for (const int input : {recipes_[n].first, recipes_[n].second}) {
        if (input != Numbers::zero) nodes[n].succeed(nodes[input]);
      }
    }
  }

  // Runs the graph with task `faulty` throwing, if there is one, and checks every number.
  void check_run(Executor& executor, int constant, int faulty) {
    constant_ = constant;
    faulty_ = faulty;
    const int size = graph_.size();
    for (int n = 0; n < size; ++n) numbers_[n] = skipped;
    if (faulty < size) {
      EXPECT_THROW(executor.run(graph_), std::range_error);
    } else {
      executor.run(graph_);
    }
    std::vector<int> expected(size + 1);
    int* const numbers = expected.data() + 1;
    for (int n = 0; n < size; ++n) {
      const Recipe& recipe = recipes_[n];
      Combine{numbers, n, recipe.first, recipe.second, constant}(0);
      if (n == faulty || numbers[recipe.first] == skipped || numbers[recipe.second] == skipped) {
        numbers[n] = skipped;
      }
      ASSERT_EQ(numbers_[n], numbers[n]) << "task " << n << " of kind " << recipe.kind;
    }
  }

 private:
  static constexpr int skipped = -1;

  TaskGraph::Node add(int n) {
    const Recipe recipe = recipes_[n];
    const auto on_host = [=, this] {
      if (n == faulty_) throw std::range_error("faulty");
      numbers_.combine_on_host(n, recipe.first, recipe.second, constant_);
    };
    const auto on_device = [=, this](const Stream& stream) {
      if (n == faulty_) throw std::range_error("faulty");
      numbers_.combine(stream, n, recipe.first, recipe.second, constant_);
    };
    switch (recipe.kind) {
      case 0:
        return graph_.add("host", on_host);
      case 1:
        return graph_.add("on the caller", on_host).uses_mpi();
      case 2:
        return graph_.add("device", on_device);
      case 3:
        return graph_.add("yield", [=]() -> Task<> {
          co_await yield();
          on_host();
        });
      case 4:
        return graph_.add("device coroutine", [=](const Stream& stream) -> Task<> {
          co_await yield();
          on_device(stream);
        });
      case 5:
        return graph_.add("poll",
                          [=, this]() -> Task<> { co_await suspend_polling(pool_, on_device); });
      case 6:
        return graph_.add("call back",
                          [=, this]() -> Task<> { co_await suspend_callback(pool_, on_device); });
      default:
        return graph_.add("wait", [=, this] { wait(pool_, on_device); });
    }
  }

  StreamPool pool_;
  TaskGraph graph_;
  Numbers numbers_;
  std::vector<Recipe> recipes_;
  int constant_ = 0;
  int faulty_ = 0;
};

TEST(Stress, RandomGraphsGiveTheSequentialResultWithAndWithoutFailures) {
  const StreamPool pool(3);
  for (const int threads : launching_threads({1, 2, 5})) {
    Executor executor(threads);
    for (unsigned seed = 0; seed < 20; ++seed) {
      SCOPED_TRACE(testing::Message() << threads << " threads, seed " << seed);
      std::mt19937 random(seed);
      const int size = 1 + static_cast<int>(random() % 120);
      RandomGraph graph(random, pool, size);
      for (int run = 0; run < 4; ++run) {
        graph.check_run(executor, run + 1, run == 2 ? static_cast<int>(random() % size) : size);
      }
    }
  }
}

TEST(Stress, ThievesAndOwnersRunEachTinyTaskOnce) {
  constexpr int runs = 100;
  std::vector<int> counts(1000);
  TaskGraph graph;
  std::vector<TaskGraph::Node> tree;
  for (int& count : counts) {
    tree.push_back(graph.add("count", [&count] { ++count; }));
    if (tree.size() > 1) tree.back().succeed(tree[(tree.size() - 2) / 3]);
  }
  Executor executor(4);
  for (int run = 0; run < runs; ++run) executor.run(graph);
  EXPECT_EQ(counts, std::vector<int>(counts.size(), runs));
}

}  // namespace
}  // namespace meshpack::test
