#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string_view>

#include <meshpack/comm/device_aware.hpp>
#include <meshpack/comm/network.hpp>
#include <meshpack/comm/shared_memory.hpp>
#include <meshpack/comm/turn.hpp>
#include <meshpack/core/error.hpp>
#include <meshpack/core/spaces.hpp>

namespace meshpack::detail {
namespace {

/// Whether each rank of a node can map the next one's memory; containers may keep them apart.
bool can_share_memory(const Communicator& node, bool wanted) {
  const bool willing = wanted && node.size() > 1 && SharedMemory::lift_limits();
  if (node.all_reduce(std::int64_t{willing}, Reduction::min) == 0) return false;
  try {
    std::optional<SharedMemory> own;
    node.agree([&] { own.emplace(1); });
    const auto all = node.all_gather<SharedMemory::Address>({&own->address(), 1});
    node.agree([&] { const SharedMemory next(all[(node.rank() + 1) % node.size()]); });
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Routes Routes::of(const ExchangeOptions& options) {
  const char* const sharing = std::getenv("MESHPACK_SHARE_MEMORY");
  return {(!device_is_host && !options.device_aware_mpi) || std::getenv("MESHPACK_STAGE_MESSAGES"),
          (device_is_host || !options.device_aware_mpi) &&
              (!sharing || std::string_view(sharing) != "0")};
}

Network::Network(const Communicator& ranks, const ExchangeOptions& options)
    : Network(ranks, Routes::of(options)) {
  if (options.device_aware_mpi) require_device_aware_mpi(ranks_);
}

Network::Network(const Communicator& ranks, const Routes& routes)
    : ranks_(ranks.duplicate()), staged_(routes.staged) {
  if (ranks_.size() == 1) return;
  const Turn turn(ranks);  // finding the node blocks, so ranks must make networks in one order
  const Communicator node = ranks_.node();
  ranks_.agree([&] {
    if (!staged_) return;
    copies_out_ = Stream::create();
    copies_in_ = Stream::create();
  });
  const int rank = ranks_.rank();
  if (can_share_memory(node, routes.shared)) node_ranks_ = node.all_gather<int>({&rank, 1});
  shares_anywhere_ = ranks_.all_reduce(std::ssize(node_ranks_), Reduction::max) > 0;
}

bool Network::shares_memory_with(int rank) const {
  return std::ranges::binary_search(node_ranks_, rank);
}

int Network::new_tag() {
  constexpr int tags = 32768;  // the least that MPI promises
  const Turn turn(ranks_);     // so that every rank gives a task the same tag
  return tags_++ % tags;
}

}  // namespace meshpack::detail
