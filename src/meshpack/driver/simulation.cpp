#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <meshpack/driver/main_loop.hpp>
#include <meshpack/driver/mesh_settings.hpp>
#include <meshpack/driver/simulation.hpp>

namespace meshpack {

std::vector<const Equations*> detail::Declarations::all_equations() const {
  std::vector<const Equations*> all;
  for (const Evolution& evolution : evolutions) {
    for (const Equations& term : evolution.coupling.terms) all.push_back(&term);
  }
  for (const OwnEvolution& own : own_evolutions) all.push_back(&own.equations);
  for (const SplitOperator& split : splits) {
    if (split.parabolic) all.push_back(&*split.parabolic);
  }
  return all;
}

Simulation::Simulation(detail::Internal, Communicator ranks, Deck deck,
                       std::filesystem::path output_folder, detail::OwnFlags flags)
    : ranks_(std::move(ranks)),
      deck_(std::move(deck)),
      output_folder_(std::move(output_folder)),
      flags_(std::move(flags)),
      domain_(detail::read_domain(deck_)) {}

void Simulation::set_up(detail::Internal, const std::function<void(Simulation&)>& program,
                        bool restarted) {
  restarted_ = restarted;
  program(*this);
  while (!declarations_.after_set_up.empty()) {
    for (const auto& action : std::exchange(declarations_.after_set_up, {})) action();
  }
}

Field Simulation::add_field(std::string name, FieldProperties properties) {
  Field field(std::move(name), std::move(properties));
  add_variable({field, [field](int component, const detail::DeckIndicator& indicator,
                               const Thresholds& thresholds) {
                  return Criterion(field, component, indicator, thresholds);
                }});
  declare().fields.push_back(field);
  return field;
}

BlockField Simulation::add_block_field(std::string name, BlockMerge merge, int components) {
  check_name_is_free(name);
  return declare().block_fields.emplace_back(std::move(name), merge, components);
}

void Simulation::add_particles(const Species& species, ParticleRules rules) {
  for (const detail::DeclaredParticles& other : declare().particles) {
    if (other.species.name() == species.name())
      throw Error(fmt::format("there are already particles named '{}'", species.name()));
  }
  if (!(rules.cost >= 0 && std::isfinite(rules.cost)))
    throw Error(fmt::format("the cost of '{}' must be finite and not negative", species.name()));
  declare().particles.push_back({species, std::move(rules)});
}

Scheme Simulation::read_scheme(const std::string& block) {
  using enum Reconstruction;
  declarations_.scheme_blocks.insert(block);
  return {deck_.choose<Reconstruction>(block + "/reconstruction",
                                       {{"dc", dc}, {"plm", plm}, {"ppm", ppm}, {"wenoz", wenoz}},
                                       plm, "piecewise constant, linear or parabolic, or WENO-Z"),
          deck_.get_or(block + "/first_order_flux_correct", false,
                       "redo cells that turn unphysical with first-order fluxes")};
}

void Simulation::add_evolution(detail::Evolution evolution) {
  const Field& field = evolution.field;
  check_components(field, evolution.kernels->traits().components, "its law's State has");
  if (evolution.scheme.first_order_flux_correct && !evolution.kernels->traits().judges) {
    throw InputError("first_order_flux_correct cannot be used for field '" + field.name() +
                     "', whose law admits every state");
  }
  if (std::ranges::count(declare().evolutions, field, &detail::Evolution::field) > 0)
    throw Error("field '" + field.name() + "' has a law already");
  declare().evolutions.push_back(std::move(evolution));
}

void Simulation::evolve(Equations equations, RungeKutta method) {
  check_own(equations);
  declare().own_evolutions.push_back({std::move(equations), std::move(method)});
}

void Simulation::split(std::function<void(Real time, Real dt)> advance, bool only_calms) {
  declare().splits.push_back({.advance = std::move(advance), .only_calms = only_calms});
}

void Simulation::super_step(Equations equations, Real most_ratio) {
  check_own(equations);
  const std::string& name = equations.fields.front().name();
  if (!equations.time_scale)
    throw Error(fmt::format("super_step needs a time_scale in the Equations of '{}'", name));
  if (!(most_ratio > 0 && most_ratio <= 100'000)) {
    throw Error(
        fmt::format("super_step's ratio for '{}' must be above 0 and at most 100000, not {}", name,
                    most_ratio));
  }
  for (const Field& field : equations.fields) {
    if (field.has(Property::sparse))
      throw Error(fmt::format("field '{}' is sparse, and a super-step would outrun its storage",
                              field.name()));
  }
  declare().splits.push_back({.parabolic = std::move(equations), .most_ratio = most_ratio});
}

void Simulation::check_own(const Equations& equations) const {
  detail::check_equations(equations);
  for (const Field& field : equations.fields) {
    check_declared(field);
    if (field.has(Property::derived))
      throw Error(fmt::format("field '{}' is derived, so a restart would lose what it evolves to",
                              field.name()));
  }
}

void Simulation::check_name_is_free(const std::string& name) const {
  const auto name_of = [](const auto& named) { return named.variable.declaration().name(); };
  if (std::ranges::count(declarations_.variables, name, name_of) > 0 ||
      std::ranges::count(declarations_.block_fields, name, &BlockField::name) > 0)
    throw Error(fmt::format("there is already a variable named '{}'", name));
}

void Simulation::add_variable(detail::NamedVariable variable) {
  const std::string& name = variable.variable.declaration().name();
  check_name_is_free(name);
  if (!variable.criterion || variable.variable.declaration().staggered()) {
    variable.criterion = [name](int, const detail::DeckIndicator&, const Thresholds&) -> Criterion {
      throw InputError(fmt::format(
          "'{}' cannot be a reason to refine; choose a cell field, or a variable derived from one",
          name));
    };
  }
  declare().variables.push_back(std::move(variable));
}

Field Simulation::declare_result(std::string name, int components, std::vector<std::string> names,
                                 int fractions) {
  if (fractions > 0 && names.empty()) {
    for (int n = 0; n < components; ++n) names.push_back(fmt::format("{}", n));
  }
  for (int n = 0; n < fractions; ++n) names.push_back(fmt::format("scalar_{}", n));
  return Field(std::move(name),
               {.components = components + fractions, .component_names = std::move(names)});
}

Criterion Simulation::criterion_of_fraction(const Field& field, int component,
                                            const detail::DeckIndicator& indicator,
                                            const Thresholds& thresholds) {
  return {field, detail::ScalarFraction{component}, indicator, thresholds};
}

void Simulation::keep(const std::string& name, const detail::KeptValue& value) {
  SavedState trial;
  value.save(trial);  // which checks the name
  if (name.starts_with("meshpack:") || !declare().state.try_emplace(name, value).second)
    throw Error(fmt::format("the name '{}' for saved state is taken", name));
}

void Simulation::check_declared(const Field& field) const {
  if (std::ranges::count(declarations_.fields, field) == 0) {
    throw Error(
        fmt::format("field '{}' did not come from this Simulation's add_field", field.name()));
  }
}

void Simulation::check_components(const Field& field, int components, const char* of_what) const {
  check_declared(field);
  const int own = field.components() - field.properties().scalars;
  if (components == own) return;
  throw Error(fmt::format("field '{}' has {} components, but {} {}", field.name(), own, of_what,
                          components));
}

detail::Declarations& Simulation::declare() {
  if (loop_) throw Error("the run has started; make every declaration during set-up");
  return declarations_;
}

detail::MainLoop& Simulation::loop() const {
  if (!loop_)
    throw Error(
        "there is no mesh during set-up; use it from initialize, after_step or another hook");
  return *loop_;
}

double Simulation::time() const { return loop().clock().time; }
std::int64_t Simulation::cycle() const { return loop().clock().cycle; }
const Stream& Simulation::stream() const { return loop().stream(); }
Fields& Simulation::fields() const { return loop().ghosts().fields(); }
GhostExchange& Simulation::ghosts() const { return loop().ghosts(); }
void Simulation::stop() { loop().ask_to_stop(); }
ParticleSet& Simulation::particles(const Species& species) const {
  return loop().particles().find(species);
}

}  // namespace meshpack
