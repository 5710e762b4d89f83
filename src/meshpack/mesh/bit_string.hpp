#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace meshpack::detail {

/// Puts `added` zeros in the place of the `removed` bits from `at` on.
struct Splice {
  int at;
  int removed;
  int added;
};

/// Bits that are moved 64 at a time. What every rank knows of all blocks is kept in this form, so
/// that a million blocks cost a remesh microseconds.
class BitString {
 public:
  using Word = std::uint64_t;
  static constexpr int word_bits = 64;

  /// All zero.
  explicit BitString(int size = 0) : words_(size / word_bits + 1), size_(size) {}

  int size() const { return size_; }
  bool operator[](int n) const { return (words_[n / word_bits] >> (n % word_bits) & 1) != 0; }
  void set(int n) { words_[n / word_bits] |= Word{1} << (n % word_bits); }
  void flip(int n) { words_[n / word_bits] ^= Word{1} << (n % word_bits); }
  void push_back(bool bit);

  /// Bit `size()` is in the last word. It and those after it are zero, and must stay so.
  std::span<Word> words() { return words_; }
  std::span<const Word> words() const { return words_; }

  /// Sets the bits from `at` on that are set among the `count` from bit `first` of `from`.
  void include(int at, const Word* from, std::int64_t first, int count);
  /// The splices are in rising order, and do not overlap.
  BitString spliced(std::span<const Splice> splices) const;

  friend bool operator==(const BitString&, const BitString&) = default;

 private:
  std::vector<Word> words_;
  int size_;
};

}  // namespace meshpack::detail
