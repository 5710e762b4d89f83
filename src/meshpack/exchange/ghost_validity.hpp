#pragma once

#include <cstdint>
#include <map>

#include <meshpack/field/field.hpp>

namespace meshpack::detail {

/// All that the ghosts which a fill sets depend on, beside the field's values.
struct FillConditions {
  Real time;
  std::uint64_t storage_revision;
  int rules_revision;

  friend bool operator==(const FillConditions&, const FillConditions&) = default;
};

/// Which cell fields have the ghosts that a stencil across faces reads in place. It sees all that
/// the library does to ghosts, but not what a user's kernel writes: whoever runs one must `forget`.
class GhostValidity {
 public:
  void note_fill(const Field& field, const FillConditions& conditions) {
    filled_[field] = conditions;
  }
  void forget(const Field& field) { filled_.erase(field); }
  void forget_all() { filled_.clear(); }

  /// Whether a fill under these conditions would change nothing.
  bool holds(const Field& field, const FillConditions& conditions) const {
    const auto found = filled_.find(field);
    return found != filled_.end() && found->second == conditions;
  }

 private:
  std::map<Field, FillConditions> filled_;
};

}  // namespace meshpack::detail
