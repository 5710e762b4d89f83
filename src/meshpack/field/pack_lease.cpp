#include <atomic>

#include <meshpack/field/pack_lease.hpp>

namespace meshpack::detail {

struct PackLease::Shared {
  PackOrigin origin;
  std::atomic<int> owners = 1;

  bool current() const { return *origin.current_revision == origin.revision; }

  void require_current() const {
    if (current()) return;
    std::string names;
    for (const Field& field : origin.fields) names += " '" + field.name() + "'";
    throw Error("the pack of" + names + " is stale, because field storage has changed since it " +
                "was made; ask Fields::pack for it again");
  }
};

PackLease::PackLease(PackOrigin origin) : shared_(new Shared{std::move(origin)}), owns_(true) {}

bool PackLease::current() const { return shared_ && shared_->current(); }

const PackOrigin& PackLease::origin() const {
  if (!shared_) throw Error("this pack is empty; get one from Fields::pack");
  shared_->require_current();
  return shared_->origin;
}

bool PackLease::share(Shared* shared) {
  shared->require_current();
  // Kokkos turns tracking off while a launch copies a functor, which outlives the copy's use.
  return Kokkos::Impl::SharedAllocationRecord<void, void>::tracking_enabled() && retain(shared);
}

bool PackLease::retain(Shared* shared) noexcept {
  if (shared) ++shared->owners;
  return shared != nullptr;
}

void PackLease::release(Shared* shared) noexcept {
  if (--shared->owners == 0) delete shared;
}

}  // namespace meshpack::detail
