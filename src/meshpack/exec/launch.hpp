#pragma once

#include <cstdint>

#include <meshpack/exec/stream.hpp>

namespace meshpack::detail {

// Before Kokkos 5, a functor of 512 bytes or more goes through constant memory and blocks the
// host, unless its policy carries the light-weight hint. The library launches through these.

template <class Policy>
auto light_weight(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Calls `body(n)` for n in [0, count).
template <class Body>
void launch(const Stream& stream, const std::string& label, std::int64_t count, const Body& body) {
  if (count == 0) return;
  using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(label, light_weight(Policy(stream.space(), 0, count)), body);
}

using Team = Kokkos::TeamPolicy<ExecutionSpace>::member_type;

/// A policy of `count` teams: of `Threads` threads on a GPU, or fewer, and of one thread on the
/// host. A thread gets so few registers that `Resident` teams fit on a multiprocessor, if their
/// scratch does.
template <int Threads, int Resident = 1>
auto teams(const Stream& stream, int count, int threads = Threads) {
  // Not LaunchBounds<Threads, Resident>: with CUDA, Kokkos refuses a launch whose scratch does not
  // fit that many times, and HIP takes the number for the wavefronts of each SIMD unit. One team of
  // all those threads leaves each the same registers, and asks for nothing else.
  static_assert(Threads * Resident <= 1024, "no GPU has larger teams");
  using Policy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<Threads * Resident, 1>>;
  return light_weight(Policy(stream.space(), count, device_is_host ? 1 : threads));
}

}  // namespace meshpack::detail
