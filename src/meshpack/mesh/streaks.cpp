#include <algorithm>
#include <bit>

#include <meshpack/mesh/streaks.hpp>

namespace meshpack::detail {

Streaks::Streaks(int blocks, int limit)
    : blocks_(blocks),
      limit_(limit),
      digits_(std::bit_width(static_cast<unsigned>(limit)), BitString(blocks)) {}

Streaks::Streaks(std::span<const int> counts, int limit)
    : Streaks(static_cast<int>(counts.size()), limit) {
  for (int id = 0; id < blocks_; ++id) {
    for (std::size_t digit = 0; digit < digits_.size(); ++digit) {
      if ((std::clamp(counts[id], 0, limit) >> digit & 1) != 0) digits_[digit].set(id);
    }
  }
}

BitString Streaks::extend(BitString holds) {
  using Word = BitString::Word;
  for (std::size_t n = 0; n < holds.words().size(); ++n) {
    // No count is above the limit, so one that has all of its ones is the limit.
    const auto at_limit = [&] {
      Word all = ~Word{0};
      for (std::size_t digit = 0; digit < digits_.size(); ++digit) {
        if ((limit_ >> digit & 1) != 0) all &= digits_[digit].words()[n];
      }
      return all;
    };
    Word& holding = holds.words()[n];
    Word carry = ~at_limit();
    for (BitString& digit : digits_) {
      const Word before = digit.words()[n];
      digit.words()[n] = (before ^ carry) & holding;
      carry &= before;
    }
    holding &= at_limit();
  }
  return holds;
}

void Streaks::follow(std::span<const Splice> splices) {
  for (const Splice& splice : splices) blocks_ += splice.added - splice.removed;
  for (BitString& digit : digits_) digit = digit.spliced(splices);
}

std::vector<int> Streaks::counts() const {
  std::vector<int> counts(blocks_);
  for (std::size_t digit = 0; digit < digits_.size(); ++digit) {
    for (int id = 0; id < blocks_; ++id) counts[id] |= int{digits_[digit][id]} << digit;
  }
  return counts;
}

}  // namespace meshpack::detail
