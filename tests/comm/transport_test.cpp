#include <list>
#include <random>

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <meshpack/comm/transport.hpp>
#include <meshpack/exec/memory.hpp>

namespace meshpack::test {
namespace {

using detail::Transport;

std::vector<std::byte> bytes_of_message(int from, int to, int round, std::size_t size) {
  std::vector<std::byte> bytes(size);
  for (std::size_t n = 0; n < size; ++n) bytes[n] = std::byte(n % 251 + 7 * from + 31 * to + round);
  return bytes;
}

/// One round, in which every byte tells where it belongs. Returns how many messages were wrong.
int run_round(const Stream& stream, Transport& transport, int rank, int round,
              std::span<const Transport::Message> sends,
              std::span<const Transport::Message> receives) {
  std::byte* next = transport.begin(stream);
  for (const auto& [to, size] : sends) {
    const std::vector<std::byte> bytes = bytes_of_message(rank, to, round, size);
    detail::copy_bytes(stream, std::exchange(next, next + size), bytes.data(), size);
    stream.wait();
  }
  transport.send(stream);
  while (!transport.try_post()) transport.written().wait();
  int wrong = 0;
  for (int n = static_cast<int>(receives.size()) - 1; n >= 0; --n) {
    transport.arrival(n).wait();
    std::vector<std::byte> bytes(receives[n].bytes);
    detail::copy_bytes(stream, bytes.data(), transport.take(stream, n), bytes.size());
    stream.wait();
    wrong += bytes != bytes_of_message(receives[n].rank, rank, round, bytes.size());
  }
  for (Request& request : transport.close(stream)) request.wait();
  return wrong;
}

// Some pairs of ranks talk one way only, so that a sender is free to run ahead of its reader.
TEST(Transport, DeliversEveryRoundOnEveryRouteAsMessagesGrowAndShrink) {
  const Communicator ranks = Communicator::world();
  const Stream stream = Stream::create();
  std::mt19937 random(7 + ranks.rank());
  for (int route = 0; route < 4; ++route) {
    SCOPED_TRACE(route);
    const detail::Routes routes{.staged = route % 2 == 1, .shared = route / 2 == 1};
    if (!routes.staged && !detail::device_is_host) continue;
    detail::Network network(ranks, routes);
    EXPECT_TRUE(routes.shared || !network.shares_memory_anywhere());
    Transport transport(network);
    for (int pattern = 0; pattern < 12; ++pattern) {
      std::vector<Transport::Message> sends;
      for (int to = 0; to < ranks.size(); ++to) {
        if (to != ranks.rank() && random() % 3 != 0)
          sends.push_back({to, 8 * (1 + random() % (1U << (pattern % 6 * 3)))});
      }
      const std::vector<Transport::Message> receives = Transport::announce(network.ranks(), sends);
      Transport::connect(ranks, {&transport}, [&] { transport.reserve(stream, sends, receives); });
      EXPECT_EQ(transport.idle(), sends.empty() && receives.empty());
      for (int round = 0; round < 1 + pattern % 4 && !transport.idle(); ++round)
        EXPECT_EQ(run_round(stream, transport, ranks.rank(), 4 * pattern + round, sends, receives),
                  0);
    }
  }
}

TEST(Transport, OutlastsLimitsOnFiles) {
  const Communicator ranks = Communicator::world();
  const Stream stream;
  const int others = ranks.size() - 1;
  const std::vector<Transport::Message> sends(min(others, 1),
                                              {(ranks.rank() + 1) % ranks.size(), 1 << 16});
  for (const auto& [resource, most] : {std::pair{RLIMIT_NOFILE, 200}, {RLIMIT_FSIZE, 1 << 15}}) {
    detail::Network warm(ranks, {.staged = true, .shared = true});  // MPI has made its own files
    rlimit before{};
    ASSERT_EQ(getrlimit(resource, &before), 0);
    const rlimit lowered{static_cast<rlim_t>(most), before.rlim_max};
    ASSERT_EQ(setrlimit(resource, &lowered), 0);
    detail::Network network(ranks, {.staged = true, .shared = true});
    std::list<Transport> transports;
    for (int n = 0; n < (resource == RLIMIT_NOFILE ? most : 1); ++n) {
      Transport& transport = transports.emplace_back(network);
      const std::vector<Transport::Message> receives = Transport::announce(network.ranks(), sends);
      Transport::connect(ranks, {&transport}, [&] { transport.reserve(stream, sends, receives); });
      if (n == 0 && others > 0) {
        EXPECT_EQ(run_round(stream, transport, ranks.rank(), n, sends, receives), 0);
      }
    }
    ASSERT_EQ(setrlimit(resource, &before), 0);
  }
}

TEST(SharedMemory, IsSeenThroughASecondMappingButNotUnderAnotherAddress) {
  const detail::SharedMemory first(4096);
  const detail::SharedMemory second(first.address());
  first.data()[4095] = std::byte{42};
  EXPECT_NE(first.data(), second.data());
  EXPECT_EQ(second.data()[4095], std::byte{42});
  detail::SharedMemory::Address other = first.address();
  ++other.inode;
  EXPECT_THROW(detail::SharedMemory{other}, Error);
}

}  // namespace
}  // namespace meshpack::test
