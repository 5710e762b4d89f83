#pragma once

#include <span>
#include <vector>

#include <meshpack/mesh/bit_string.hpp>

namespace meshpack::detail {

/// For each of all blocks, how many times in a row something has held, up to a limit. Every rank
/// counts for all, so a count is wherever its block goes. Each binary digit is a BitString.
class Streaks {
 public:
  /// All zero.
  Streaks(int blocks, int limit);
  /// A count beyond the limit becomes the limit.
  Streaks(std::span<const int> counts, int limit);

  /// Counts one more where a bit is set, and starts again elsewhere. Returns the blocks whose bit
  /// is set and whose count is then the limit.
  BitString extend(BitString holds);
  /// New blocks start from zero.
  void follow(std::span<const Splice> splices);
  std::vector<int> counts() const;

 private:
  int blocks_;
  int limit_;
  std::vector<BitString> digits_;
};

}  // namespace meshpack::detail
