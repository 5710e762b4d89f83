#pragma once

#include <vector>

#include <meshpack/core/macros.hpp>
#include <meshpack/field/field.hpp>
#include <meshpack/mesh/mesh.hpp>

namespace meshpack::detail {

class GhostWatch;

/// What the host knows about a pack.
struct PackOrigin {
  Mesh mesh;
  std::vector<Field> fields;
  const void* maker;
  std::shared_ptr<const std::uint64_t> current_revision;  ///< of the Fields that made the pack
  std::uint64_t revision;                                 ///< its value back then
  std::vector<const GhostWatch*> watches{};  ///< of the fields, if the program has checked files
};

/// A pack's link to its origin: a shared pointer that can ride along into a kernel. Copying it on
/// the host throws if the pack is stale. Every launch copies its functor, so this catches a stale
/// pack that a lambda has captured, under plain Kokkos too.
class PackLease {
 public:
  PackLease() = default;
  explicit PackLease(PackOrigin origin);

  KOKKOS_FUNCTION PackLease(const PackLease& other) : shared_(other.shared_) {
    KOKKOS_IF_ON_HOST((retain();))
  }
  KOKKOS_FUNCTION PackLease(PackLease&& other) noexcept : shared_(other.shared_) {
    other.shared_ = nullptr;
  }
  KOKKOS_FUNCTION PackLease& operator=(PackLease other) noexcept {
    Shared* const previous = shared_;
    shared_ = other.shared_;
    other.shared_ = previous;
    return *this;
  }
  KOKKOS_FUNCTION ~PackLease() { KOKKOS_IF_ON_HOST((release();)) }

  bool current() const;
  /// Throws unless the pack is current.
  const PackOrigin& origin() const;

 private:
  struct Shared;
  void retain() const;
  void release() noexcept;

  Shared* shared_ = nullptr;
};

}  // namespace meshpack::detail
