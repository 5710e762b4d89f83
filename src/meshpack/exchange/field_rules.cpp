#include <fmt/core.h>

#include <meshpack/exchange/field_rules.hpp>

namespace meshpack::detail {
namespace {

void check_state_size(const Field& field, int state_size) {
  if (field.staggered()) {
    throw Error(fmt::format(
        "field '{}' is staggered, so its restriction and prolongation cannot be replaced",
        field.name()));
  }
  const int components = field.properties().components;
  if (state_size == 1 || state_size == components) return;
  throw Error(fmt::format("field '{}' has {} components, but its operator's State has {}",
                          field.name(), components, state_size));
}

}  // namespace

void FieldRules::add_boundary(const std::string& name, const Field& field,
                              BoundaryLauncher launcher) {
  if (name == "periodic")
    throw Error("a periodic boundary cannot be replaced; choose another name");
  boundaries_[{name, field.original()}] = std::move(launcher);
  ++revision_;
}

void FieldRules::set_restriction(const Field& field, int state_size, LevelLauncher launcher) {
  check_state_size(field, state_size);
  restrictions_[field.original()] = std::move(launcher);
  ++revision_;
}

void FieldRules::set_prolongation(const Field& field, int state_size, LevelLauncher launcher) {
  check_state_size(field, state_size);
  prolongations_[field.original()] = std::move(launcher);
  ++revision_;
}

void FieldRules::suggest_prolongation(const Field& field, LevelLauncher launcher,
                                      const void* author) {
  suggestions_[field.original()] = {std::move(launcher), author};
  ++revision_;
}

void FieldRules::withdraw_prolongation(const Field& field, const void* author) {
  const auto found = suggestions_.find(field.original());
  if (found == suggestions_.end() || found->second.second != author) return;
  suggestions_.erase(found);
  ++revision_;
}

void FieldRules::set_axial_vector(const Field& field, const AxialVector& vector) {
  if (std::exchange(axial_vectors_[field.original()], vector) != vector) ++revision_;
}

BoundaryLauncher FieldRules::boundary(const std::string& name, const Field& field) const {
  const Field original = field.original();
  if (const auto added = boundaries_.find({name, original}); added != boundaries_.end())
    return added->second;
  const auto axial = axial_vectors_.find(original);
  if (BoundaryLauncher launcher = built_in_boundary(
          name, original, axial == axial_vectors_.end() ? AxialVector{} : axial->second))
    return launcher;
  if (original.has(Property::derived)) return built_in_boundary("outflow", original);
  std::string known;
  for (const auto& [key, launcher] : boundaries_) {
    if (key.second == original)
      known += fmt::format("{}'{}'", known.empty() ? "" : ", ", key.first);
  }
  throw InputError(fmt::format(
      "the mesh has the boundary '{}', but add_boundary gave it no function for field '{}' ({})",
      name, original.name(),
      known.empty() ? "a field that is declared derived needs none" : "it has " + known));
}

LevelLauncher FieldRules::restriction(const Field& field) const {
  const auto added = restrictions_.find(field.original());
  return added != restrictions_.end() ? added->second : restriction_launcher(MeanRestriction{});
}

LevelLauncher FieldRules::prolongation(const Field& field) const {
  const auto added = prolongations_.find(field.original());
  if (added != prolongations_.end()) return added->second;
  const auto suggested = suggestions_.find(field.original());
  return suggested != suggestions_.end() ? suggested->second.first
                                         : prolongation_launcher(MinmodProlongation{});
}

}  // namespace meshpack::detail
