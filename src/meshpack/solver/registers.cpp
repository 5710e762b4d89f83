#include <algorithm>

#include <fmt/core.h>

#include <meshpack/solver/registers.hpp>

namespace meshpack::detail {

bool has_terms(const Coupling& coupling, const Field& field) {
  return std::ranges::any_of(coupling.terms, [&](const Equations& term) {
    return std::ranges::count(term.fields, field) > 0;
  });
}

Registers::Registers(const Field& solution, const SolverOptions& options, const LawTraits& law) {
  const std::vector<StageRule> rules = rules_of(options.integrator);
  const bool corrects = options.scheme.first_order_flux_correct;
  const auto declare = [&](const Field& field, std::vector<Field>& stages) {
    stages = {field};
    for (const StageRule& rule : rules) {
      if (rule.out > 0)
        stages.push_back(field.scratch(fmt::format("{} after stage {}", field.name(), rule.out)));
    }
  };
  const auto workspace = [&](const char* what, Centering centering, bool has_ghosts) {
    return Field::workspace(internal, solution.name() + what, centering, has_ghosts);
  };
  const auto keeps_base = [&](const Field& field) {
    return corrects && (rules.back().out == 0 || has_terms(options.coupling, field));
  };

  declare(solution, states);
  if (corrects) marks = workspace("'s troubled cells", Centering::cell, true);
  if (keeps_base(solution)) {
    FieldProperties fluid = solution.properties();
    fluid.scalars = 0;
    backup = (solution.properties().scalars > 0 ? Field(solution.name(), fluid) : solution)
                 .scratch(solution.name() + " before the step");
  }
  if (solution.properties().scalars > 0) {
    mass_flux = workspace("'s mass flux", Centering::face, false);
    leeway = workspace("'s leeway", Centering::cell, true);
    if (law.has_source) mass_source = workspace("'s mass source", Centering::cell, false);
  }
  if (!law.faces) return;
  declare(*law.faces, faces);
  if (keeps_base(*law.faces))
    face_backup = law.faces->scratch(law.faces->name() + " before the step");
  edges = workspace("'s electric field", Centering::edge, false);
}

std::vector<Field> Registers::scratch() const {
  std::vector<Field> fields(states.begin() + 1, states.end());
  if (edges) fields.insert(fields.end(), faces.begin() + 1, faces.end());
  for (const std::optional<Field>& field :
       {marks, backup, face_backup, mass_flux, mass_source, leeway}) {
    if (field) fields.push_back(*field);
  }
  return fields;
}

}  // namespace meshpack::detail
