#include <algorithm>

#include <meshpack/mesh/bit_string.hpp>

namespace meshpack::detail {

void BitString::push_back(bool bit) {
  if (bit) set(size_);
  words_.resize(++size_ / word_bits + 1);
}

void BitString::include(int at, const Word* from, std::int64_t first, int count) {
  constexpr unsigned width = word_bits;
  auto source = static_cast<std::uint64_t>(first);
  auto target = static_cast<unsigned>(at);
  for (auto left = static_cast<unsigned>(count); left > 0;) {
    const unsigned taken = std::min(left, width - target % width);
    const unsigned shift = source % width;
    Word bits = from[source / width] >> shift;
    if (shift + taken > width) bits |= from[source / width + 1] << (width - shift);
    words_[target / width] |= (bits & ~Word{0} >> (width - taken)) << (target % width);
    source += taken;
    target += taken;
    left -= taken;
  }
}

BitString BitString::spliced(std::span<const Splice> splices) const {
  int size = size_;
  for (const Splice& splice : splices) size += splice.added - splice.removed;
  BitString result(size);
  if (std::ranges::all_of(words_, [](Word word) { return word == 0; })) return result;
  int read = 0;
  int written = 0;
  for (const Splice& splice : splices) {
    result.include(written, words_.data(), read, splice.at - read);
    written += splice.at - read + splice.added;
    read = splice.at + splice.removed;
  }
  result.include(written, words_.data(), read, size_ - read);
  return result;
}

}  // namespace meshpack::detail
