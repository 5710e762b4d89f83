#include <meshpack/particle/particle_set.hpp>

namespace meshpack {

ParticlePack ParticleSet::pack(const Stream& stream) {
  if (!store_.on_present_mesh()) store_.migrate(stream);
  store_.touch();
  return store_.pack(stream);
}

std::int64_t ParticleSet::total(const Stream& stream) {
  store_.settle(stream);
  return store_.fields().mesh().communicator().all_reduce(std::int64_t{store_.size()},
                                                          Reduction::sum);
}

std::vector<int> ParticleSet::counts(const Stream& stream) {
  store_.settle(stream);
  return store_.counts(stream);
}

}  // namespace meshpack
