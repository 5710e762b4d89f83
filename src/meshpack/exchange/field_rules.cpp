#include <fmt/core.h>

#include <meshpack/exchange/element_operators.hpp>
#include <meshpack/exchange/field_rules.hpp>

namespace meshpack::detail {

/// Every child gets its parent's value.
struct Injection {
  using State = Vec<1>;
  static constexpr int radius = 0;

  MESHPACK_INLINE Children<State> operator()(const LevelStencil<State>& coarse) const {
    const State parent = coarse({0, 0, 0});
    return {parent, parent, parent, parent, parent, parent, parent, parent};
  }
};

struct LargestChild {
  using State = Vec<1>;

  MESHPACK_INLINE State operator()(const Children<State>& fine) const {
    Real largest = fine[0][0];
    MESHPACK_UNROLL
    for (int child = 1; child < 8; ++child) largest = max(largest, fine[child][0]);
    return {largest};
  }
};

void FieldRules::add_boundary(const std::string& name, const Field& field,
                              BoundaryLauncher launcher) {
  if (name == "periodic")
    throw Error("a periodic boundary cannot be replaced; choose another name");
  boundaries_[{name, field.original()}] = std::move(launcher);
  ++revision_;
}

void FieldRules::set_restriction(const Field& field, LevelRule rule) {
  restrictions_[{field.original(), field.centering()}] = std::move(rule);
  ++revision_;
}

void FieldRules::set_prolongation(const Field& field, LevelRule rule) {
  prolongations_[{field.original(), field.centering()}] = std::move(rule);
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
          name, field, axial == axial_vectors_.end() ? AxialVector{} : axial->second))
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

void FieldRules::check_boundary(const std::string& name, const Field& field,
                                const BlockShape& shape, int axis) const {
  boundary(name, field);
  const int least = extrapolation_degree(name) + 1;
  if (shape.cells[axis] >= least || field.properties().integer ||
      boundaries_.contains({name, field.original()}))
    return;
  throw InputError(fmt::format(
      "the boundary '{}' of field '{}' needs blocks of at least {} cells along x{}, not {}; use "
      "larger blocks or a lower degree",
      name, field.name(), least, axis + 1, shape.cells[axis]));
}

const LevelRule* FieldRules::find(const LevelRules& rules, const Field& field) {
  const auto found = rules.find({field.original(), field.centering()});
  return found != rules.end() ? &found->second : nullptr;
}

LevelLauncher FieldRules::restriction(const Field& field) const {
  if (const LevelRule* const rule = find(restrictions_, field)) return rule->launcher;
  if (field.properties().integer)
    return level_launcher<StencilRestriction>(restriction_label, OfChildren<LargestChild>{});
  if (field.staggered()) return restrict_elements;
  return level_launcher<RestrictTransfer>(restriction_label, MeanRestriction{});
}

LevelLauncher FieldRules::prolongation(const Field& field) const {
  if (const LevelRule* const rule = find(prolongations_, field)) return rule->launcher;
  if (field.properties().integer)
    return level_launcher<StencilProlongation>(prolongation_label, Injection{});
  if (field.staggered()) return prolong_elements;
  const auto suggested = suggestions_.find(field.original());
  if (suggested != suggestions_.end()) return suggested->second.first;
  return level_launcher<ProlongTransfer>(prolongation_label, MinmodProlongation{});
}

bool FieldRules::prolongs_widely(const Field& field) const {
  const LevelRule* const rule = find(prolongations_, field);
  return rule && rule->wide;
}

bool FieldRules::has_element_operators(const Field& field) const {
  return field.staggered() && !field.properties().integer && !find(restrictions_, field) &&
         !find(prolongations_, field);
}

std::vector<VariableRange> FieldRules::preserving_divergence(const Pack& pack) const {
  std::vector<VariableRange> runs;
  if (pack.centering() != Centering::face) return runs;
  for (const Field& field : pack.fields()) {
    if (field.properties().integer || find(prolongations_, field)) continue;
    const int first = pack.variable(field);
    if (runs.empty() || runs.back().first + runs.back().count != first) runs.push_back({first, 0});
    runs.back().count += field.components();
  }
  return runs;
}

}  // namespace meshpack::detail
