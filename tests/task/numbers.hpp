#pragma once

#include <meshpack/exec.hpp>
#include <meshpack/exec/launch.hpp>

namespace meshpack::test {

struct Combine {
  int* numbers;
  int to, first, second, constant;

  KOKKOS_FUNCTION void operator()(std::int64_t) const {
    numbers[to] = (3 * numbers[first] + 5 * numbers[second] + constant) % 1'000'003;
  }
};

/// Integers, zero at first, that kernels and the host can both read and write.
class Numbers {
 public:
  explicit Numbers(int count) : numbers_("numbers", count + 1) {
    combine(Stream(), zero, zero, zero, 0);  // loads the kernel
    Stream().wait();
  }

  /// The index of a number that stays zero.
  static constexpr int zero = -1;

  /// Queues `number[to] = 3 * number[first] + 5 * number[second] + constant`.
  void combine(const Stream& stream, int to, int first, int second, int constant) const {
    detail::launch(stream, "combine", 1, Combine{numbers_.data() + 1, to, first, second, constant});
  }
  void combine_on_host(int to, int first, int second, int constant) const {
    Combine{numbers_.data() + 1, to, first, second, constant}(0);
  }
  void set(const Stream& stream, int to, int value) const {
    combine(stream, to, zero, zero, value);
  }

  int& operator[](int index) const { return numbers_(index + 1); }

 private:
  PinnedView<int*> numbers_;
};

}  // namespace meshpack::test
