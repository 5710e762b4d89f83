#pragma once

#include <meshpack/exchange/device_march.hpp>
#include <meshpack/exchange/host_march.hpp>

namespace meshpack::detail {

/// Queues one kernel that runs a sweep over those of some blocks that have storage.
template <class Sweep>
void march(const Stream& stream, const std::string& label, const Sweep& sweep,
           const BlockList& blocks) {
  if (blocks.count == 0) return;
  if constexpr (device_is_host) {
    march_on_host(stream, label, sweep, blocks);
  } else {
    march_on_device(stream, label, sweep, blocks);
  }
}

}  // namespace meshpack::detail
