#include "support/long_kernel.hpp"

#include <atomic>

#include <gtest/gtest.h>

#include <meshpack/exec/launch.hpp>

#include "support/compute_sanitizer.hpp"

namespace meshpack::test {
namespace {

#ifdef KOKKOS_ENABLE_CUDA
constexpr bool can_hold_a_stream = true;
#else
constexpr bool can_hold_a_stream = false;
#endif

struct SpinUntilReleased {
  const volatile int* released;

  KOKKOS_FUNCTION void operator()(std::int64_t) const {
#ifdef __CUDA_ARCH__
    constexpr long long patience = 6'000'000'000;  // clock ticks
    for (const long long start = clock64(); *released == 0 && clock64() - start < patience;) {
    }
#endif
  }
};

/// Ends the test from below its body.
void skip_under_a_sanitizer() {
  if (compute_sanitizer_tool().empty()) return;
  [] { GTEST_SKIP() << "compute-sanitizer may run kernels one at a time"; }();
  throw testing::AssertionException({testing::TestPartResult::kSkip, __FILE__, __LINE__, ""});
}

}  // namespace

const bool LongKernel::available = can_hold_a_stream;

LongKernel::LongKernel(const Stream& stream) : released_("released") {
  skip_under_a_sanitizer();
  detail::launch(stream, "long kernel", 1, SpinUntilReleased{released_.data()});
  finished_.record(stream);
}

LongKernel::~LongKernel() {
  release();
  finished_.wait();
}

void LongKernel::release() { std::atomic_ref(released_()).store(1); }

}  // namespace meshpack::test
