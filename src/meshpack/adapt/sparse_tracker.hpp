#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <meshpack/field/fields.hpp>

namespace meshpack {
namespace detail {

/// A block whose values may reach another, and the direction in which they would leave it.
struct Supplier {
  int id;
  std::uint32_t bit;
};

}  // namespace detail

/// Keeps the storage of sparse fields where their values are. `fields` must outlive it.
class SparseTracker {
 public:
  /// `margin` is how many cells a value can spread between two updates. Blocks must be that thick.
  explicit SparseTracker(Fields& fields, int margin = 4);

  /// Call it before each step. A field gets storage on every block that has a value above its
  /// threshold within the margin, on any rank or level, and on blocks at a user's boundary, which
  /// may bring some in. It loses storage where that has not been so for its `patience`. Says
  /// whether packs have gone stale. Collective; waits for the device if any field is sparse.
  bool update(const Stream& stream);

 private:
  /// For each of all blocks and each variable, a bit for each direction in which values come close.
  std::vector<std::uint32_t> survey(const Stream& stream, const Pack& pack);
  void find_suppliers(const Mesh& mesh);

  std::optional<Mesh> surveyed_;  // the next two are for this rank's blocks of it
  std::vector<std::vector<detail::Supplier>> suppliers_;
  std::vector<bool> fed_;
  Fields& fields_;
  int margin_;
  DeviceView<Real*> thresholds_;
  DeviceView<std::uint32_t*> masks_;
  PinnedView<Real*> thresholds_on_host_;
  PinnedView<std::uint32_t*> masks_on_host_;
};

}  // namespace meshpack
