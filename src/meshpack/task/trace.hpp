#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <meshpack/exec/event.hpp>

namespace meshpack::detail {

/// When each task ran on each thread, and when its work ran on its stream. Each worker writes only
/// its own part, so there is no lock.
class Trace {
 public:
  /// Waits for the default stream, to tie the device's clock to the host's.
  explicit Trace(int threads);

  /// Seconds since the trace began.
  double now() const;
  /// Notes that a task has had this worker from `begin` until now.
  void add_thread_span(int worker, const std::string& name, double begin);

  /// Whether work on this stream can be timed against the trace's clock.
  bool can_time(const Stream& stream) const;
  /// A timed event at the present end of a stream.
  static Event mark(const Stream& stream);
  void add_stream_span(int worker, const std::string& name, int lane, Event begin, Event end);

  /// The trace in the JSON format that Perfetto reads. Waits for the work that it covers.
  std::string to_json() const;

 private:
  struct ThreadSpan {
    std::string name;
    double begin;
    double end;
  };
  struct StreamSpan {
    std::string name;
    int lane;
    Event begin;
    Event end;
  };
  struct Part {
    std::vector<ThreadSpan> on_thread;
    std::vector<StreamSpan> on_streams;
  };

  std::vector<Part> parts_;
  int device_;
  Event device_start_;
  std::chrono::steady_clock::time_point host_start_;
};

}  // namespace meshpack::detail
