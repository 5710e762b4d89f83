#include <meshpack/task/hand_off.hpp>

namespace meshpack {

Event detail::submit_and_record(StreamPool& pool,
                                const std::function<void(const Stream&)>& queue_work) {
  Event finished = pool.events().take();
  pool.submit([&](const Stream& stream) {
    queue_work(stream);
    finished.record(stream);
  });
  return finished;
}

}  // namespace meshpack
