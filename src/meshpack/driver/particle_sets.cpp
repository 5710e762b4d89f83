#include <algorithm>

#include <fmt/core.h>

#include <meshpack/driver/particle_sets.hpp>

namespace meshpack::detail {

ParticleSets::ParticleSets(Fields& fields, const std::vector<DeclaredParticles>& declared,
                           const ExchangeOptions& options)
    : fields_(fields), declared_(declared) {
  for (const DeclaredParticles& particles : declared)
    sets_.emplace_back(fields, particles.species, options);
}

ParticleSet& ParticleSets::find(const Species& species) {
  const auto found = std::ranges::find(sets_, species, &ParticleSet::species);
  if (found != sets_.end()) return *found;
  throw Error(fmt::format("the species '{}' was not given to this Simulation's add_particles",
                          species.name()));
}

std::vector<ParticleSet*> ParticleSets::all() {
  std::vector<ParticleSet*> pointers(sets_.size());
  std::ranges::transform(sets_, pointers.begin(), [](ParticleSet& set) { return &set; });
  return pointers;
}

void ParticleSets::read(const Stream& stream, const CheckpointReader& checkpoint) {
  for (const std::string& name : checkpoint.species()) {
    const auto found =
        std::ranges::find(sets_, name, [](const ParticleSet& set) { return set.species().name(); });
    if (found != sets_.end()) checkpoint.read_particles(stream, *found);
  }
}

void ParticleSets::seed(const Stream& stream, const std::vector<std::string>& saved) {
  for (std::size_t n = 0; n < sets_.size(); ++n) {
    const auto& [species, rules] = declared_[n];
    if (rules.seed && std::ranges::count(saved, species.name()) == 0) rules.seed(sets_[n]);
    sets_[n].store(internal).settle(stream);
  }
}

void ParticleSets::push(const Stream& stream, Real dt) {
  for (std::size_t n = 0; n < sets_.size(); ++n) {
    sets_[n].store(internal).settle(stream);  // after a remesh, or a move in `after_step`
    if (declared_[n].rules.push) declared_[n].rules.push(sets_[n], dt);
    sets_[n].store(internal).settle(stream);
  }
}

bool ParticleSets::have_costs() const {
  return fields_.mesh().communicator().size() > 1 &&
         std::ranges::any_of(declared_, [](const DeclaredParticles& particles) {
           return particles.rules.cost > 0;
         });
}

std::vector<double> ParticleSets::block_costs(const Stream& stream) {
  std::vector<double> costs(fields_.mesh().blocks());
  if (!have_costs()) return costs;
  const int cells = fields_.mesh().block_shape().interior().size();
  for (std::size_t n = 0; n < sets_.size(); ++n) {
    const std::vector<int> counts = sets_[n].counts(stream);
    for (std::size_t block = 0; block < costs.size(); ++block)
      costs[block] += declared_[n].rules.cost * counts[block] / cells;
  }
  return costs;
}

}  // namespace meshpack::detail
