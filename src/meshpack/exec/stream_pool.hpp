#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include <meshpack/exec/event.hpp>

namespace meshpack {

class StreamPool;

namespace detail {
/// What a thread holds while it queues work on one of a pool's streams. Kokkos keeps one reduction
/// and scan scratch for each instance, so two threads must not launch on it at once.
std::recursive_mutex& queueing_mutex(StreamPool& pool, int index);
}  // namespace detail

/// A fixed set of streams to spread independent work over. Copies share the streams, and several
/// threads may use them. Creating and destroying a pool waits for the device, so keep it.
class StreamPool {
 public:
  /// The default stream alone. It creates none.
  StreamPool();
  /// `size` new streams.
  explicit StreamPool(int size, const StreamOptions& options = {});
  /// An application's own streams.
  explicit StreamPool(const std::vector<Stream>& streams);

  int size() const;
  const Stream& operator[](int index) const;

  /// Each stream in turn.
  const Stream& next();
  /// An idle stream if there is one, or else the stream that has been handed out least often since
  /// it was last found idle. Ties go in turn. Does not block.
  const Stream& least_loaded();
  /// Calls `queue_work` with the least loaded stream, which it returns, while no other thread
  /// submits to that one. The function must not submit more itself.
  const Stream& submit(const std::function<void(const Stream&)>& queue_work);

  /// Makes the pool's future work start after what `origin` holds now. Does not block.
  void fork(const Stream& origin);
  /// Makes `origin`'s future work start after what the pool holds now. Does not block.
  void join(const Stream& origin);
  /// Blocks the host until every stream has finished what it holds.
  void wait() const;

  /// Events to go with these streams.
  EventPool& events();

 private:
  friend std::recursive_mutex& detail::queueing_mutex(StreamPool& pool, int index);
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace meshpack
