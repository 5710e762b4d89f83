#pragma once

#include <string>

#include <meshpack/field/field.hpp>

// What the writer and the reader of checkpoints must agree on; see docs/restart.md.

namespace meshpack::detail {

inline bool is_checkpointed(const Field& field) { return !field.has(Property::derived); }

/// A single-precision build saved the bounds and ratios of its domain as it had rounded them.
inline bool is_saved_bound(Real bound, Real saved) {
  return bound == saved || static_cast<float>(bound) == saved;
}

/// A sparse field has rows only for the blocks with storage, so it lies where no viewer looks.
inline std::string saved_values_name(const Field& field) {
  return field.has(Property::sparse) ? "Restart/Sparse/" + field.name() : field.name();
}

/// For each block, the updates for which its storage has been needless, or `saved_without_storage`.
inline std::string saved_idleness_name(const Field& field) {
  return "Restart/Idle/" + field.name();
}
inline constexpr std::int32_t saved_without_storage = -1;

}  // namespace meshpack::detail
