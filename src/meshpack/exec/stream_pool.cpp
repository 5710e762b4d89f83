#include <deque>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/exec/backend.hpp>
#include <meshpack/exec/stream_pool.hpp>

namespace meshpack {
namespace {

std::vector<Stream> create_streams(int count, const StreamOptions& options) {
  std::vector<Stream> streams;
  streams.reserve(std::max(count, 0));
  for (int n = 0; n < count; ++n) streams.push_back(Stream::create(options));
  return streams;
}

}  // namespace

struct StreamPool::State {
  struct Slot {
    explicit Slot(const Stream& its_stream) : stream(its_stream) {}

    Stream stream;
    std::recursive_mutex queueing;
    std::int64_t load = 0;  // hand-outs since it was last found idle
  };

  std::deque<Slot> slots;
  EventPool events;
  std::mutex choosing;
  std::size_t turn = 0;

  Slot& hand_out(std::size_t index) {
    turn = (index + 1) % slots.size();
    ++slots[index].load;
    return slots[index];
  }

  Slot& least_loaded() {
    const std::scoped_lock lock(choosing);
    std::size_t best = turn;
    for (std::size_t step = 0; step < slots.size(); ++step) {
      const std::size_t index = (turn + step) % slots.size();
      if (slots[index].stream.idle()) {
        slots[index].load = 0;
        return hand_out(index);
      }
      if (slots[index].load < slots[best].load) best = index;
    }
    return hand_out(best);
  }
};

StreamPool::StreamPool() : StreamPool(std::vector<Stream>(1)) {}

StreamPool::StreamPool(int size, const StreamOptions& options)
    : StreamPool(create_streams(size, options)) {}

StreamPool::StreamPool(const std::vector<Stream>& streams) : state_(std::make_shared<State>()) {
  if (streams.empty()) throw Error("a StreamPool needs at least one stream");
  for (const Stream& stream : streams) state_->slots.emplace_back(stream);
}

int StreamPool::size() const { return static_cast<int>(state_->slots.size()); }

const Stream& StreamPool::operator[](int index) const {
  if (index < 0 || index >= size()) {
    throw Error(fmt::format("a pool of {} streams has no stream {}", size(), index));
  }
  return state_->slots[index].stream;
}

const Stream& StreamPool::next() {
  const std::scoped_lock lock(state_->choosing);
  return state_->hand_out(state_->turn).stream;
}

const Stream& StreamPool::least_loaded() { return state_->least_loaded().stream; }

const Stream& StreamPool::submit(const std::function<void(const Stream&)>& queue_work) {
  State::Slot& slot = state_->least_loaded();
  const std::scoped_lock lock(slot.queueing);
  queue_work(slot.stream);
  return slot.stream;
}

void StreamPool::fork(const Stream& origin) {
  Event event = events().take();
  event.record(origin);
  for (const State::Slot& slot : state_->slots) {
    if (slot.stream != origin) slot.stream.wait_for(event);
  }
}

void StreamPool::join(const Stream& origin) {
  Event event = events().take();
  for (const State::Slot& slot : state_->slots) {
    if (slot.stream == origin) continue;
    event.record(slot.stream);
    origin.wait_for(event);
  }
}

void StreamPool::wait() const {
  for (const State::Slot& slot : state_->slots) slot.stream.wait();
}

EventPool& StreamPool::events() { return state_->events; }

std::recursive_mutex& detail::queueing_mutex(StreamPool& pool, int index) {
  return pool.state_->slots[index].queueing;
}

}  // namespace meshpack
