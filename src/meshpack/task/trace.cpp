#include <set>

#include <fmt/core.h>

#include <meshpack/exec/backend.hpp>
#include <meshpack/task/graph_state.hpp>
#include <meshpack/task/trace.hpp>

namespace meshpack::detail {

Trace::Trace(int threads)
    : parts_(threads), device_(Stream().device()), device_start_(mark(Stream())) {
  device_start_.wait();
  host_start_ = std::chrono::steady_clock::now();
}

double Trace::now() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - host_start_).count();
}

void Trace::add_thread_span(int worker, const std::string& name, double begin) {
  parts_[worker].on_thread.push_back({name, begin, now()});
}

bool Trace::can_time(const Stream& stream) const {
  return stream.device() == device_ && !is_recording(stream);
}

Event Trace::mark(const Stream& stream) {
  Event event(Timing::on);
  event.record(stream);
  return event;
}

void Trace::add_stream_span(int worker, const std::string& name, int lane, Event begin, Event end) {
  parts_[worker].on_streams.push_back({name, lane, std::move(begin), std::move(end)});
}

std::string Trace::to_json() const {
  const int threads = static_cast<int>(parts_.size());
  std::string entries;
  std::set<int> named_tracks;
  // Threads take the first tracks, and streams the rest. Track 0 has a meaning of its own.
  const auto add = [&](int track, const std::string& name, double begin, double end) {
    if (!entries.empty()) entries += ",\n";
    if (named_tracks.insert(track).second) {
      entries += fmt::format(
          R"({{"ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":"{} {}"}}}},)",
          track + 1, track < threads ? "thread" : "stream",
          track < threads ? track : track - threads);
      entries += '\n';
    }
    entries += fmt::format(R"({{"ph":"X","pid":1,"tid":{},"name":{},"ts":{:.3f},"dur":{:.3f}}})",
                           track + 1, quote(name), 1e6 * begin, 1e6 * (end - begin));
  };
  for (int worker = 0; worker < threads; ++worker) {
    for (const ThreadSpan& span : parts_[worker].on_thread) {
      add(worker, span.name, span.begin, span.end);
    }
    for (const StreamSpan& span : parts_[worker].on_streams) {
      add(threads + span.lane, span.name, span.begin.seconds_since(device_start_),
          span.end.seconds_since(device_start_));
    }
  }
  return "{\"traceEvents\":[\n" + entries + "\n]}\n";
}

}  // namespace meshpack::detail
