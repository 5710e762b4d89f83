#include <meshpack/particle/particle_pack.hpp>

namespace meshpack::detail {

void ParticleLease::require_current() const {
  if (empty_) throw Error("this particle pack is empty; get one from ParticleSet::pack");
  if (!set_.current() || !fields_.current()) {
    throw Error(
        "this particle pack is stale, because its set has migrated or its mesh has changed since "
        "it was made; ask ParticleSet::pack for it again");
  }
}

const Mesh& ParticleLease::mesh() const {
  require_current();
  return set_.origin().mesh;
}

void ParticleLease::share(const ParticleLease& other) {
  if (other.empty_) return;
  other.require_current();
  *this = other;
}

}  // namespace meshpack::detail
