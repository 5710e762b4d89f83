#include <meshpack/particle/particle_pack.hpp>

namespace meshpack::detail {

void ParticleLease::share(const ParticleLease& other) {
  if (other.empty_) return;
  if (!other.set_.current() || !other.fields_.current()) {
    throw Error(
        "this particle pack is stale, because its set has migrated or its mesh has changed since "
        "it was made; ask ParticleSet::pack for it again");
  }
  *this = other;
}

}  // namespace meshpack::detail
