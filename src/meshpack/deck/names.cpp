#include <algorithm>
#include <numeric>
#include <vector>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/deck/names.hpp>
#include <meshpack/deck/text.hpp>

namespace meshpack::detail {
namespace {

/// The insertions, deletions, replacements and swaps of neighbours that turn `from` into `to`.
int edit_distance(std::string_view from, std::string_view to) {
  std::vector<int> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<int> above(row.size());
  std::vector<int> two_above(row.size());
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = static_cast<int>(i);
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const int replace = above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({replace, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

/// The edit distance, if at most about a third of the letters are wrong.
std::optional<int> count_typos(std::string_view first, std::string_view second) {
  if (first == second) return 0;
  const int longer = static_cast<int>(std::max(first.size(), second.size()));
  const int shorter = static_cast<int>(std::min(first.size(), second.size()));
  const int allowed = std::clamp(longer / 3, 1, 4);
  if (longer - shorter > allowed) return std::nullopt;
  const int typos = edit_distance(first, second);
  if (typos > allowed || typos == longer) return std::nullopt;
  return typos;
}

}  // namespace

std::string block_identity(std::string_view block) {
  const std::string lowered = lower_case(block);
  std::string_view rest = lowered;
  while (rest.starts_with(optional_block_prefix) && rest != "parthenon/job") {
    rest.remove_prefix(optional_block_prefix.size());
  }
  return std::string(rest);
}

std::string key_identity(std::string_view key) {
  const std::size_t slash = key.rfind('/');
  if (slash == std::string_view::npos) {
    throw InputError(fmt::format("'{}' is not a deck key: write it as block/key", key));
  }
  return block_identity(key.substr(0, slash)) + lower_case(key.substr(slash));
}

std::optional<int> typo_distance(std::string_view first, std::string_view second) {
  constexpr int wrong_block = 3;  // so that one or two typos are the likelier explanation
  const std::size_t first_slash = first.rfind('/');
  const std::size_t second_slash = second.rfind('/');
  const auto in_key = count_typos(first.substr(first_slash + 1), second.substr(second_slash + 1));
  if (!in_key) return std::nullopt;

  const auto in_block = count_typos(first.substr(0, first_slash), second.substr(0, second_slash));
  if (in_block) return *in_key + *in_block;
  if (*in_key == 0) return wrong_block;
  return std::nullopt;
}

bool are_numbered_siblings(std::string_view first, std::string_view second) {
  return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                    [](char a, char b) { return a == b || (is_digit(a) && is_digit(b)); });
}

}  // namespace meshpack::detail
