#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/exec/device_context.hpp>

namespace meshpack {
namespace {

StreamPool context_streams(const DeviceContext::Options& options) {
  if (options.streams != 0) {
    return StreamPool(options.streams, {.device = options.device, .priority = options.priority});
  }
  if (detail::resolve_device(options.device) != Stream().device() ||
      options.priority != Priority::normal) {
    throw Error("a DeviceContext needs streams of its own to choose a device or a priority");
  }
  return {};
}

}  // namespace

DeviceContext::DeviceContext(const Options& options)
    : callers_device_(detail::current_device()), streams_(context_streams(options)) {
  for (const std::string& name : options.events) {
    if (!events_.try_emplace(name, options.timing).second) {
      throw Error(fmt::format("a DeviceContext cannot have two events named '{}'", name));
    }
  }
}

DeviceContext::~DeviceContext() {
  try {
    streams_.wait();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // A device's failure is permanent, so its next use reports it.
  }
  detail::set_current_device(device());
  while (!handles_.empty()) handles_.pop_back();  // each before those that it was made from
}

Event& DeviceContext::event(std::string_view name) {
  if (const auto found = events_.find(name); found != events_.end()) return found->second;
  std::string known;
  for (const auto& entry : events_) known += fmt::format(" '{}'", entry.first);
  throw Error(fmt::format("this DeviceContext has no event '{}'; it has{}", name,
                          known.empty() ? " none" : known));
}

void* DeviceContext::find_or_make_handle(const Stream& stream, std::type_index type,
                                         const std::function<std::shared_ptr<void>()>& make) {
  const std::scoped_lock lock(handles_mutex_);
  for (const Kept& kept : handles_) {
    if (kept.type == type && kept.stream == stream) return kept.handle.get();
  }
  for (int n = 0; n < streams_.size(); ++n) {
    if (streams_[n] != stream) continue;
    const detail::DeviceScope scope(device());
    handles_.push_back({stream, type, make()});
    return handles_.back().handle.get();
  }
  throw Error("a DeviceContext has handles only for its own streams");
}

}  // namespace meshpack
