#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/particle/species.hpp>

namespace meshpack {
namespace {

void check_particle_name(const std::string& name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (!name.empty() && std::ranges::all_of(name, allowed)) return;
  throw Error(fmt::format(
      "'{}' cannot name particles or their attribute; use letters, digits and underscores", name));
}

}  // namespace

struct Species::Declaration {
  std::string name;
  std::vector<detail::AttributeDeclaration> attributes{{"id", true, 0, 1},
                                                       {"position", false, 0, 3}};
  detail::ParticleColumns columns{};
  bool in_use = false;
};

Species::Species(const std::string& name) : declaration_(std::make_shared<Declaration>()) {
  check_particle_name(name);
  declaration_->name = name;
}

int Species::declare(const std::string& attribute, bool is_integer, int components) {
  const auto require = [&](bool condition, const char* cause) {
    if (condition) return;
    throw Error(
        fmt::format("the particles '{}' cannot get attribute '{}': {}", name(), attribute, cause));
  };
  check_particle_name(attribute);
  require(components > 0 && components <= 4096, "it needs from 1 to 4096 components");
  require(std::ranges::count(attributes(detail::internal), attribute,
                             &detail::AttributeDeclaration::name) == 0,
          "they have one of that name");
  require(!declaration_->in_use, "declare it before making a set of them");
  int& columns = is_integer ? declaration_->columns.integers : declaration_->columns.reals;
  declaration_->attributes.push_back({attribute, is_integer, columns, components});
  columns += components;
  return attributes(detail::internal).back().column;
}

Attribute<Real> Species::add_real(const std::string& name, int components) {
  return {declare(name, false, components)};
}

Attribute<std::int64_t> Species::add_integer(const std::string& name, int components) {
  return {declare(name, true, components)};
}

Attribute<Real> Species::add_vector(const std::string& name) {
  const Attribute<Real> attribute = add_real(name, 3);
  declaration_->columns.vectors.push_back(attribute.column);
  return attribute;
}

const std::string& Species::name() const { return declaration_->name; }

const std::vector<detail::AttributeDeclaration>& Species::attributes(detail::Internal) const {
  return declaration_->attributes;
}

const detail::ParticleColumns& Species::final_columns() const {
  declaration_->in_use = true;
  return declaration_->columns;
}

}  // namespace meshpack
