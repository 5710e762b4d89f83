#include <atomic>

#include <meshpack/field/pack_lease.hpp>

namespace meshpack::detail {

struct PackLease::Shared {
  PackOrigin origin;
  std::atomic<int> leases = 1;
};

PackLease::PackLease(PackOrigin origin) : shared_(new Shared{std::move(origin)}) {}

bool PackLease::current() const {
  return shared_ && *shared_->origin.current_revision == shared_->origin.revision;
}

const PackOrigin& PackLease::origin() const {
  if (current()) return shared_->origin;
  if (!shared_) throw Error("this pack is empty; get one from Fields::pack");
  std::string names;
  for (const Field& field : shared_->origin.fields) names += " '" + field.name() + "'";
  throw Error("the pack of" + names + " is stale, because field storage has changed since it was " +
              "made; ask Fields::pack for it again");
}

void PackLease::retain() const {
  if (!shared_) return;
  origin();
  ++shared_->leases;
}

void PackLease::release() noexcept {
  if (shared_ && --shared_->leases == 0) delete shared_;
}

}  // namespace meshpack::detail
