#include <optional>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/field/field.hpp>

namespace meshpack {

struct Field::Declaration {
  std::string name;
  FieldProperties properties;
  std::optional<Field> original;
  bool ghosts = true;
  bool workspace = false;
};

Field::Field(std::string name, FieldProperties properties) {
  const auto require = [&](bool condition, const char* cause) {
    if (!condition) throw Error(fmt::format("field '{}' {}", name, cause));
  };
  const int count = properties.components * detail::placements(properties.centering);
  require(!name.empty(), "needs a name");
  require(name.find_first_of("/:,") == std::string::npos && name != ".",
          "has a name that decks and files cannot hold: avoid '/', ':' and ','");
  for (const char* taken :
       {"Info", "Input", "Levels", "Locations", "Params", "Particles", "Restart"})
    require(name != taken, "has a name that files use for something else");
  require(count >= 1, "needs at least one component");
  require(properties.component_names.empty() || std::ssize(properties.component_names) == count,
          "needs one name for each component, or none");
  require(std::ssize(properties.vectors) <= FieldProperties::most_vectors,
          "has too many vectors; split it");
  for (const int first : properties.vectors) {
    require(first >= 0 && first < count, "has a vector that starts outside its components");
  }
  require(!(properties.conserved && properties.derived), "cannot be both conserved and derived");
  require(
      !properties.sparse || (properties.sparse->threshold >= 0 && properties.sparse->patience >= 1),
      "needs a threshold of at least 0 and a patience of at least 1 to be sparse");
  require(!(properties.sparse || properties.conserved) || properties.centering == Centering::cell,
          "cannot be sparse or conserved, since it is not cell-centred");
  require(properties.scalars >= 0, "cannot have a negative count of scalars");
  require(
      properties.scalars == 0 || (!properties.sparse && properties.centering == Centering::cell),
      "cannot have scalars, which need a cell field that is not sparse");
  require(!(properties.integer && properties.conserved),
          "cannot be both integer and conserved, since the mean of whole numbers is not whole");
  require(!properties.integer || properties.scalars == 0,
          "cannot be integer and have scalars, which are fractions");
  if (!properties.parity.empty()) {
    require(properties.vectors.empty(), "cannot have both vectors and a parity");
    require(std::ssize(properties.parity) == count, "needs one parity for each component, or none");
    for (const Index3& signs : properties.parity)
      require(detail::times(signs, signs) == Index3{1, 1, 1},
              "has a parity that is neither 1 nor -1");
  }
  declaration_ =
      std::make_shared<Declaration>(Declaration{std::move(name), std::move(properties), {}});
}

Field Field::scratch(std::string name, std::optional<Centering> centering) const {
  FieldProperties alike = properties();
  alike.centering = centering.value_or(alike.centering);
  if (alike.centering != this->centering()) {
    alike.component_names.clear();
    alike.vectors.clear();
    if (detail::placements(alike.centering) != detail::placements(this->centering()))
      alike.parity.clear();
    alike.scalars = 0;
  }
  alike.conserved = false;
  alike.derived = true;
  Field field(std::move(name), alike);
  field.declaration_ = std::make_shared<Declaration>(Declaration{field.name(), alike, original()});
  return field;
}

Field Field::workspace(detail::Internal, std::string name, Centering centering, bool ghosts) {
  Field field = Field(name, {.centering = centering, .derived = true}).scratch(name);
  field.declaration_ = std::make_shared<Declaration>(
      Declaration{std::move(name), field.properties(), field.original(), ghosts, true});
  return field;
}

Box Field::storage(detail::Internal, const BlockShape& shape) const {
  return detail::widened(declaration_->ghosts ? shape.padded() : shape.interior(), shape,
                         centering());
}

bool Field::has_ghosts(detail::Internal) const { return declaration_->ghosts; }

bool Field::is_workspace(detail::Internal) const { return declaration_->workspace; }

Field Field::original() const { return declaration_->original.value_or(*this); }

const std::string& Field::name() const { return declaration_->name; }

const FieldProperties& Field::properties() const { return declaration_->properties; }

int Field::components() const {
  return properties().components * detail::placements(centering()) + properties().scalars;
}

Box Field::elements(const BlockShape& shape, int component) const {
  return {shape.ghosts, shape.interior().upper + detail::stagger(shape, centering(), component)};
}

bool Field::has(Property property) const {
  if (property == Property::sparse) return properties().sparse.has_value();
  return property == Property::conserved ? properties().conserved : properties().derived;
}

std::string Field::component_name(int component) const {
  const std::vector<std::string>& names = properties().component_names;
  const int own = components() - properties().scalars;
  if (component >= own && component < components())
    return fmt::format("{}_scalar_density_{}", name(), component - own);
  if (!names.empty()) return name() + "_" + names.at(component);
  return own == 1 ? name() : fmt::format("{}_{}", name(), component);
}

}  // namespace meshpack
