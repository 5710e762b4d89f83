#pragma once

#include <optional>
#include <vector>

#include <Kokkos_Core.hpp>

#include <meshpack/core/macros.hpp>
#include <meshpack/field/field.hpp>
#include <meshpack/mesh/block_set.hpp>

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
  std::optional<BlockSet> set{};             ///< to which the pack is confined
};

/// Marks one call of a kernel's body on the host. The launch holds the packs and has checked them,
/// so their copies need do neither. A compiler that inlines the body sees the mark and drops those
/// calls, and then the mark itself; it would not see one that was set outside the loop.
class InKernel {
 public:
  InKernel() { now_ = true; }
  ~InKernel() { now_ = before_; }
  InKernel(const InKernel&) = delete;
  InKernel& operator=(const InKernel&) = delete;

  static bool now() { return now_; }

 private:
  static inline thread_local bool now_ = false;
  bool before_ = now_;
};

/// A pack's link to its origin: a shared pointer that can ride along into a kernel. Copying it on
/// the host throws if the pack is stale. Every launch copies its functor, so this catches a stale
/// pack that a lambda has captured, under plain Kokkos too. As with a Kokkos::View, the launch's
/// copy and those made from it only borrow.
class PackLease {
 public:
  PackLease() = default;
  explicit PackLease(PackOrigin origin);

  MESHPACK_INLINE PackLease(const PackLease& other) : shared_(other.shared_) {
    KOKKOS_IF_ON_HOST((if (!InKernel::now() && other.owns_) owns_ = share(shared_);))
  }
  MESHPACK_INLINE PackLease(PackLease&& other) noexcept
      : shared_(other.shared_), owns_(other.owns_) {
    other.shared_ = nullptr;
    other.owns_ = false;
  }
  /// Never borrows, since what a kernel assigns to may outlive it.
  KOKKOS_FUNCTION PackLease& operator=(PackLease other) noexcept {
    KOKKOS_IF_ON_HOST((if (!other.owns_) other.owns_ = retain(other.shared_);))
    Kokkos::kokkos_swap(shared_, other.shared_);
    Kokkos::kokkos_swap(owns_, other.owns_);
    return *this;
  }
  MESHPACK_INLINE ~PackLease() { KOKKOS_IF_ON_HOST((if (owns_) release(shared_);)) }

  bool current() const;
  /// Throws unless the pack is current.
  const PackOrigin& origin() const;

 private:
  struct Shared;

  // These are static so that a copy's address does not escape, and it can stay in registers. The
  // first two return whether they have counted a new owner.
  static bool share(Shared* shared);
  static bool retain(Shared* shared) noexcept;
  static void release(Shared* shared) noexcept;

  Shared* shared_ = nullptr;
  bool owns_ = false;
};

}  // namespace meshpack::detail
