#include <gtest/gtest.h>

#include <meshpack/mesh/streaks.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {
namespace {

detail::BitString bits_of_list(const std::vector<int>& list) {
  detail::BitString bits;
  for (const int value : list) bits.push_back(value != 0);
  return bits;
}

/// Splices a plain list at random, and says how.
std::vector<detail::Splice> splice_at_random(std::mt19937& random, std::vector<int>& list) {
  std::vector<detail::Splice> splices;
  std::vector<int> after;
  for (int at = 0; at < std::ssize(list);) {
    if (pick(random, 0, 90) > 0) {
      after.push_back(list[at++]);
      continue;
    }
    splices.push_back(
        {at, min(pick(random, 0, 70), static_cast<int>(list.size()) - at), pick(random, 0, 80)});
    after.resize(after.size() + splices.back().added);
    at += splices.back().removed;
  }
  list = after;
  return splices;
}

TEST(BitString, IsSplicedAsAListIs) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<int> list(trial % 10 == 0 ? 64 * pick(random, 0, 4) : pick(random, 0, 500));
    for (int& value : list) value = pick(random, 0, 1);
    const detail::BitString before = bits_of_list(list);
    const std::vector<detail::Splice> splices = splice_at_random(random, list);
    ASSERT_EQ(before.spliced(splices), bits_of_list(list));
  }
}

TEST(Streaks, CountAsIntegersDo) {
  std::mt19937 random(6);
  for (const int limit : {0, 1, 2, 3, 4, 7, 10}) {
    std::vector<int> counts(200);
    for (int& count : counts) count = pick(random, 0, limit);
    detail::Streaks streaks(counts, limit);
    for (int round = 0; round < 40; ++round) {
      std::vector<int> holds;
      std::vector<int> at_limit;
      for (int& count : counts) {
        holds.push_back(pick(random, 0, 12));
        count = holds.back() != 0 ? min(count + 1, limit) : 0;
        at_limit.push_back(holds.back() != 0 && count == limit);
      }
      ASSERT_EQ(streaks.extend(bits_of_list(holds)), bits_of_list(at_limit));
      streaks.follow(splice_at_random(random, counts));
      ASSERT_EQ(streaks.counts(), counts);
    }
  }
}

}  // namespace
}  // namespace meshpack::test
