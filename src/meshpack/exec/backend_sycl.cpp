// Streams and events on SYCL: in-order queues, and oneAPI's barriers in them.
#include <meshpack/core/error.hpp>
#include <meshpack/exec/backend.hpp>
#include <meshpack/exec/event.hpp>
#include <meshpack/exec/memory.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#ifndef KOKKOS_IMPL_SYCL_USE_IN_ORDER_QUEUES
#error "meshpack needs a Kokkos whose SYCL queues are in order, as they are by default"
#endif

#include <chrono>

#include <fmt/core.h>

namespace meshpack {
namespace {

sycl::queue& queue_of(const Stream& stream) { return stream.space().sycl_queue(); }

/// Returns `call()`, and turns SYCL's exceptions into Errors that name the action.
template <class Call>
auto check_sycl(const char* action, const Call& call) {
  try {
    return call();
  } catch (const sycl::exception& failure) {
    throw Error(fmt::format("SYCL failed while {}: {}", action, failure.what()));
  }
}

// A queue without a handler would end the program.
void rethrow_first(const sycl::exception_list& failures) {
  if (failures.size() > 0) std::rethrow_exception(*failures.begin());
}

sycl::event call_on_host(const Stream& stream, const std::function<void()>& function) {
  return check_sycl("queueing a callback", [&] {
    return queue_of(stream).submit(
        [&](sycl::handler& handler) { handler.host_task([function] { function(); }); });
  });
}

}  // namespace

struct Event::Native {
  using Clock = std::chrono::steady_clock;

  sycl::event handle;
  // Only a queue that was made for profiling has the device's times, and Kokkos's is not. So the
  // queue calls the host to read its clock, perhaps after this event has gone.
  std::shared_ptr<Clock::time_point> time;
};

void Event::Destroy::operator()(Native* native) const { delete native; }

void Event::record(const Stream& stream) {
  if (!native_) native_.reset(new Native);
  if (timing_ == Timing::on) {
    native_->time = std::make_shared<Native::Clock::time_point>();
    native_->handle =
        call_on_host(stream, [time = native_->time] { *time = Native::Clock::now(); });
  } else {
    native_->handle = check_sycl("recording an event",
                                 [&] { return queue_of(stream).ext_oneapi_submit_barrier(); });
  }
  recorded_ = true;
}

bool Event::ready() const {
  return !recorded_ || check_sycl("querying an event", [&] {
    return native_->handle.get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
  });
}

void Event::wait() const {
  if (!recorded_) return;
  const detail::ReportedFence fence("meshpack::Event::wait");
  check_sycl("waiting for an event", [&] { native_->handle.wait_and_throw(); });
}

double Event::native_seconds_since(const Event& start) const {
  return std::chrono::duration<double>(*native_->time - *start.native_->time).count();
}

Stream Stream::create(const StreamOptions& options) {
  detail::resolve_device(options.device);
  const sycl::queue first = queue_of(Stream());
  const sycl::property::queue::in_order in_order;
  const sycl::property_list properties =
      options.priority == Priority::high
          ? sycl::property_list{in_order, sycl::ext::oneapi::property::queue::priority_high()}
          : sycl::property_list{in_order};
  return ExecutionSpace(check_sycl("creating a stream", [&] {
    return sycl::queue(first.get_context(), first.get_device(), rethrow_first, properties);
  }));
}

bool Stream::idle() const {
  return check_sycl("querying a stream", [&] { return queue_of(*this).ext_oneapi_empty(); });
}

void Stream::wait_for(const Event& event) const {
  if (!event.recorded_) return;
  check_sycl("ordering two streams",
             [&] { queue_of(*this).ext_oneapi_submit_barrier({event.native_->handle}); });
}

// SYCL reports a failed kernel to the next call that waits, not to a host task.
void detail::call_when_finished(const Stream& stream,
                                const std::function<void(std::exception_ptr)>& done) {
  call_on_host(stream, [done] { done(nullptr); });
}

void detail::copy_bytes(const Stream& stream, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  check_sycl("queueing a copy", [&] {
    sycl::queue& queue = queue_of(stream);
    const auto ordinary = [&](const void* data) {
      return sycl::get_pointer_type(data, queue.get_context()) == sycl::usm::alloc::unknown;
    };
    sycl::event copied = queue.memcpy(to, from, bytes);
    // Callers may free or read ordinary memory at once, and SYCL would still be copying it.
    if (ordinary(to) || ordinary(from)) copied.wait_and_throw();
  });
}

bool detail::pin_host_memory(void*, std::size_t) { return false; }

void detail::unpin_host_memory(void*) noexcept {}

std::size_t detail::device_memory_bytes() {
  return queue_of(Stream()).get_device().get_info<sycl::info::device::global_mem_size>();
}

}  // namespace meshpack

#endif
