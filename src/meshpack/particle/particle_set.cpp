#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include <meshpack/particle/particle_set.hpp>

namespace meshpack {
namespace {

std::string checked_particle_name(const std::string& name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (!name.empty() && std::ranges::all_of(name, allowed)) return name;
  throw Error(fmt::format(
      "'{}' cannot name particles or their attribute; use letters, digits and underscores", name));
}

}  // namespace

ParticleSet::ParticleSet(Fields& fields, const std::string& name)
    : store_(fields, checked_particle_name(name)),
      attributes_{{"id", true, 0, 1}, {"position", false, 0, 3}} {}

void ParticleSet::check_declaration(const std::string& attribute, int components) const {
  const auto require = [&](bool condition, const char* cause) {
    if (condition) return;
    throw Error(
        fmt::format("the particles '{}' cannot get attribute '{}': {}", name(), attribute, cause));
  };
  checked_particle_name(attribute);
  require(components > 0 && components <= 4096, "it needs from 1 to 4096 components");
  require(std::ranges::count(attributes_, attribute, &detail::AttributeDeclaration::name) == 0,
          "they have one of that name");
  require(store_.next_id() == 0, "declare it before adding particles");
}

Attribute<Real> ParticleSet::add_real(const std::string& name, int components) {
  check_declaration(name, components);
  attributes_.push_back({name, false, store_.add_real_columns(components), components});
  return {attributes_.back().column};
}

Attribute<std::int64_t> ParticleSet::add_integer(const std::string& name, int components) {
  check_declaration(name, components);
  attributes_.push_back({name, true, store_.add_integer_columns(components), components});
  return {attributes_.back().column};
}

Attribute<Real> ParticleSet::add_vector(const std::string& name) {
  const Attribute<Real> attribute = add_real(name, 3);
  store_.declare_vector(attribute.column);
  return attribute;
}

std::int64_t ParticleSet::share_of(std::int64_t count) const {
  const Communicator& ranks = store_.fields().mesh().communicator();
  if (ranks.all_reduce(count, Reduction::min) != ranks.all_reduce(count, Reduction::max))
    throw Error(fmt::format("all ranks must give the same count of new particles of '{}'", name()));
  return count < 0 ? count : count / ranks.size() + (ranks.rank() < count % ranks.size());
}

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
