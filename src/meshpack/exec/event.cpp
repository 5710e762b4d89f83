// The parts of Event that are the same on every backend.
#include <mutex>
#include <utility>
#include <vector>

#include <meshpack/core/error.hpp>
#include <meshpack/exec/event.hpp>

namespace meshpack {

struct Event::Shelf {
  std::mutex mutex;
  std::vector<std::unique_ptr<Native, Destroy>> handles;
};

Event::~Event() {
  if (!home_ || !native_) return;
  const std::scoped_lock lock(home_->mutex);
  home_->handles.push_back(std::move(native_));
}

Event& Event::operator=(Event&& other) noexcept {
  Event(std::move(other)).swap(*this);
  return *this;
}

void Event::swap(Event& other) noexcept {
  std::swap(native_, other.native_);
  std::swap(home_, other.home_);
  std::swap(timing_, other.timing_);
  std::swap(recorded_, other.recorded_);
}

double Event::seconds_since(const Event& start) const {
  for (const Event* event : {&start, this}) {
    if (event->timing_ == Timing::off) throw Error("only events made with Timing::on can be timed");
    if (!event->recorded_) throw Error("an event must be recorded before it can be timed");
    event->wait();
  }
  return native_seconds_since(start);
}

EventPool::EventPool(Timing timing) : shelf_(std::make_shared<Event::Shelf>()), timing_(timing) {}

Event EventPool::take() {
  Event event(timing_);
  event.home_ = shelf_;
  const std::scoped_lock lock(shelf_->mutex);
  if (!shelf_->handles.empty()) {
    event.native_ = std::move(shelf_->handles.back());
    shelf_->handles.pop_back();
  }
  return event;
}

int EventPool::spare() const {
  const std::scoped_lock lock(shelf_->mutex);
  return static_cast<int>(shelf_->handles.size());
}

}  // namespace meshpack
