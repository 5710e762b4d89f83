// GoogleTest under mpirun. A failure on any rank fails the program, and never hangs it.
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include <meshpack/comm.hpp>
#include <meshpack/exec/device_limits.hpp>

#include "support/tools_counter.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
// MPI leaks from plug-ins that it has unloaded by the time a leak check could name them. So what it
// allocates while starting is exempt, and the check runs before it ends rather than at exit. g++ 12
// can misjudge where their thread-local storage lies, and crash in the check, so that is left out.
extern "C" const char* __lsan_default_options() {
  return "leak_check_at_exit=0:print_suppressions=0:intercept_tls_get_addr=0";
}
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libopen-pal\nleak:libopen-rte\nleak:libpmix\nleak:libevent\nleak:libmpi\nleak:mca_"
         "\n";
}
using LeaksIgnored = __lsan::ScopedDisabler;
static void check_for_leaks() { __lsan_do_leak_check(); }
#else
struct LeaksIgnored {};
static void check_for_leaks() {}
#endif

namespace {

namespace mp = meshpack;

/// Keeps the ranks in step, test by test. A rank that failed may have skipped a collective call in
/// which the others now wait, so it gives them a few seconds and then ends the job.
class RankListener : public testing::EmptyTestEventListener {
 public:
  explicit RankListener(mp::Communicator ranks) : ranks_(std::move(ranks)) {}

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (ranks_.rank() == 0 || !result.failed()) return;
    std::fprintf(stderr, "[rank %d] %s:%d: %s\n", ranks_.rank(),
                 result.file_name() ? result.file_name() : "?", result.line_number(),
                 result.message());
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    if (ranks_.meet_within(mp::detail::internal,
                           std::chrono::seconds(test.result()->Failed() ? 3 : 240)))
      return;
    std::fprintf(stderr, "[rank %d] other ranks are stuck in %s.%s\n", ranks_.rank(),
                 test.test_suite_name(), test.name());
    ranks_.abort(1);
  }

 private:
  mp::Communicator ranks_;
};

/// Runs only the tests whose files lie in tests/LAYER/. Returns whether there are any.
bool select_layer(std::string_view layer) {
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  std::string filter;
  for (int s = 0; s < all.total_test_suite_count(); ++s) {
    const testing::TestSuite& suite = *all.GetTestSuite(s);
    for (int t = 0; t < suite.total_test_count(); ++t) {
      const testing::TestInfo& test = *suite.GetTestInfo(t);
      if (std::filesystem::path(test.file()).parent_path().filename() == layer)
        filter.append(suite.name()).append(".").append(test.name()).append(":");
    }
  }
  testing::GTEST_FLAG(filter) = filter;
  return !filter.empty();
}

}  // namespace

int main(int argc, char** argv) {
  const auto mpi = [] {
    [[maybe_unused]] const LeaksIgnored ignored;
    return mp::MpiSession();
  }();
  mp::test::switch_off_tool_fences();
  const mp::Session kokkos(argc, argv);
  mp::detail::this_device();  // so that MESHPACK_TEST_AS_T4 holds from the first launch on
  const mp::Communicator world = mp::Communicator::world();
  testing::InitGoogleTest(&argc, argv);
  constexpr std::string_view layer_flag = "--layer=";
  for (int n = 1; n < argc; ++n) {
    const std::string_view argument = argv[n];
    if (argument.starts_with(layer_flag) && !select_layer(argument.substr(layer_flag.size()))) {
      std::fprintf(stderr, "%s matches no test\n", argv[n]);
      return 1;
    }
  }

  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (world.rank() != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new RankListener(world));
  const std::int64_t failed = RUN_ALL_TESTS();
  check_for_leaks();
  if (testing::UnitTest::GetInstance()->test_to_run_count() == 0) {
    std::fputs("no test matches the filter\n", stderr);
    return 1;
  }
  return static_cast<int>(world.all_reduce(failed, mp::Reduction::max));
}
