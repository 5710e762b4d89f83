#pragma once

#include <meshpack/exec/event.hpp>

namespace meshpack::test {

/// On CUDA, occupies a stream with a kernel that runs until it is released. A call that returns
/// while `running()` holds has not waited for that stream. The kernel gives up after a few seconds,
/// so a call that does wait fails its test instead of hanging. Other backends queue nothing.
///
/// CUDA loads a kernel at its first launch, which waits for the device: warm a call up first.
class LongKernel {
 public:
  /// Whether this backend can hold a stream.
  static const bool available;

  explicit LongKernel(const Stream& stream);
  ~LongKernel();
  LongKernel(const LongKernel&) = delete;
  LongKernel& operator=(const LongKernel&) = delete;

  bool running() const { return !finished_.ready(); }
  void release();

 private:
  PinnedView<int> released_;
  Event finished_;
};

}  // namespace meshpack::test
