#pragma once

namespace meshpack::detail {

/// A member of a public class that takes this is for the library alone, and may change.
struct Internal {
  explicit Internal() = default;
};
inline constexpr Internal internal{};

}  // namespace meshpack::detail
