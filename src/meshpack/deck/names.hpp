// When two names of blocks or keys are the same, and when one may be a typo of the other.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace meshpack::detail {

inline constexpr std::string_view optional_block_prefix = "parthenon/";

/// The one form that all spellings of a block share: in lower case, and without the optional prefix
/// unless it is `parthenon/job`.
std::string block_identity(std::string_view block);

/// The same for "block/key". Throws InputError if there is no block.
std::string key_identity(std::string_view key);

/// How far apart two key identities are, or nothing if neither is a plausible typo of the other.
/// A typo is a few wrong letters, or the right key in the wrong block.
std::optional<int> typo_distance(std::string_view first, std::string_view second);

/// Whether two names differ only in their digits, as `nx1` and `nx2` do.
bool are_numbered_siblings(std::string_view first, std::string_view second);

}  // namespace meshpack::detail
