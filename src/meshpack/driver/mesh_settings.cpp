#include <algorithm>
#include <numbers>

#include <fmt/core.h>

#include <meshpack/deck/text.hpp>
#include <meshpack/driver/mesh_settings.hpp>
#include <meshpack/driver/named_components.hpp>
#include <meshpack/file/checkpoint_layout.hpp>
#include <meshpack/file/saved_spacing.hpp>
#include <meshpack/solver/choices.hpp>

namespace meshpack::detail {
namespace {

const std::string mesh_block = "parthenon/mesh";
const std::string region_prefix = "parthenon/static_refinement";
const std::vector<std::string> built_in_conditions{
    "outflow",       "periodic",      "reflecting",    "extrapolate_1", "extrapolate_2",
    "extrapolate_3", "extrapolate_4", "extrapolate_5", "polar"};

std::string cells_key(const std::string& block, int axis) {
  return fmt::format("{}/nx{}", block, axis + 1);
}
std::string bound_key(const std::string& block, int axis, bool upper) {
  return fmt::format("{}/x{}{}", block, axis + 1, upper ? "max" : "min");
}
std::string boundary_key(int axis, bool upper) {
  return fmt::format("{}/{}x{}_bc", mesh_block, upper ? 'o' : 'i', axis + 1);
}

std::string ratio_key(int axis) { return fmt::format("{}/x{}rat", mesh_block, axis + 1); }
const std::string coordinates_key = mesh_block + "/coordinates";

std::string key_at_fault(const Deck& deck, const MeshSpecError& error) {
  using enum MeshSpecError::Member;
  switch (error.member) {
    case block_cells:
      if (deck.has(cells_key("parthenon/meshblock", error.index)))
        return cells_key("parthenon/meshblock", error.index);
      [[fallthrough]];
    case cells:
      return cells_key(mesh_block, error.index);
    case bounds:
      return bound_key(mesh_block, error.index, true);
    case lower_bound:
      return bound_key(mesh_block, error.index, false);
    case lower_boundary:
      return boundary_key(error.index, false);
    case ratio:
      return ratio_key(error.index);
    case boundaries:
      return boundary_key(error.index, true);
    case ghosts:
      return mesh_block + "/nghost";
    case max_level:
      return mesh_block + "/numlevel";
    case region:
      return numbered_blocks(deck, region_prefix)[error.index] + "/level";
  }
  return mesh_block;
}

void validate_against(const Deck& deck, const MeshSpec& spec) {
  try {
    spec.validate();
  } catch (const MeshSpecError& error) {
    deck.reject(key_at_fault(deck, error), error.what());
  }
}

/// Whether the driver itself fills a field's ghosts. A remesh does so for every field.
bool needs_boundaries(const Field& field, const Declarations& program, bool adaptive) {
  if (field.has(Property::derived)) return false;
  for (const auto& [variable, source] : program.ghosts_read) {
    if (source == field) return true;
  }
  for (const Equations* equations : program.all_equations()) {
    if (equations->ghosts > 0 && std::ranges::count(equations->fields, field) > 0) return true;
  }
  return adaptive || std::ranges::any_of(program.evolutions, [&](const Evolution& evolution) {
           return evolution.field == field || evolution.kernels->traits().faces == field ||
                  std::ranges::count(evolution.coupling.auxiliary, field) > 0;
         });
}

/// A missing function would otherwise show at the first ghost fill, which may be hours into a run.
void check_boundary_functions(const Deck& deck, const MeshSettings& settings,
                              const Declarations& program) {
  for (int end = 0; end < 6; ++end) {
    const std::string& name = settings.spec.boundaries[end / 2][end % 2];
    if (!settings.spec.active(end / 2)) continue;
    const int points = extrapolation_degree(name) + 1;
    const bool replaced = std::ranges::any_of(
        program.boundaries, [&](const auto& added) { return added.first == name; });
    deck.require(boundary_key(end / 2, end % 2 == 1),
                 replaced || settings.spec.block_cells[end / 2] >= points,
                 fmt::format("needs blocks of at least {} cells along this axis", points));
    const bool has_no_pole = name == "polar" && settings.spec.coordinates == Coordinates::cartesian;
    deck.require(boundary_key(end / 2, end % 2 == 1), replaced || !has_no_pole,
                 "a Cartesian mesh has no pole");
    if (std::ranges::count(built_in_conditions, name) > 0 && !has_no_pole) continue;
    for (const Field& field : program.fields) {
      if (!needs_boundaries(field, program, settings.adaptive)) continue;
      deck.require(boundary_key(end / 2, end % 2 == 1), program.boundaries.contains({name, field}),
                   fmt::format("add_boundary gave this no function for field '{}'; only a field "
                               "that is declared derived needs none",
                               field.name()));
    }
  }
}

/// A program that assumes one spacing must never run on a mesh that has many.
void check_program_serves(const Deck& deck, const MeshSpec& spec, const Declarations& program) {
  if (spec.uniform()) return;
  const int axis = spec.stretched(0) ? 0 : spec.stretched(1) ? 1 : 2;
  const std::string key =
      spec.coordinates == Coordinates::cartesian ? ratio_key(axis) : coordinates_key;
  deck.require(key, program.accepts_any_mesh,
               "this program runs only on uniform Cartesian meshes, since it does not call "
               "Simulation::accept_any_mesh");
  for (const Evolution& evolution : program.evolutions) {
    try {
      kernels_on(spec, evolution.field, evolution.kernels, evolution.scheme);
    } catch (const InputError& error) {
      deck.reject(key, error.what());
    }
  }
}

/// An inactive angle goes all the way round by default, and one that is typed as π or 2π to seven
/// digits is that.
Real read_bound(Deck& deck, const MeshSpec& spec, int axis, bool upper) {
  const int azimuth = azimuth_of(spec.coordinates);
  const bool is_angle = axis > 0 && axis <= azimuth;
  const Real whole = (axis == azimuth ? 2 : 1) * std::numbers::pi_v<Real>;
  const Real fallback = is_angle ? (upper ? whole : 0) : upper ? Real(0.5) : Real(-0.5);
  const std::string key = bound_key(mesh_block, axis, upper);
  const Real bound =
      spec.active(axis)
          ? deck.get<Real>(key, "an end of the domain")
          : deck.get_or(key, fallback, "an end of the domain; required on an active axis");
  const Real turns = std::round(bound / std::numbers::pi_v<Real>) * std::numbers::pi_v<Real>;
  return is_angle && turns != 0 && std::abs(bound - turns) < Real(1e-6) ? turns : bound;
}

int read_ghost_depth(Deck& deck, const Declarations& program) {
  int needed = 1;
  for (const Evolution& evolution : program.evolutions)
    needed = max(needed, evolution.kernels->ghosts_needed(evolution.scheme.reconstruction));
  const int of_laws = needed;
  for (const Equations* equations : program.all_equations())
    needed = max(needed, equations->ghosts);
  const int depth = deck.get_or(mesh_block + "/nghost", max(needed, 2),
                                "ghost layers; a wider scheme, such as ppm, raises the default");
  deck.require(mesh_block + "/nghost", depth >= needed,
               fmt::format("the {} needs at least {}",
                           depth < of_laws ? "reconstruction" : "scheme", needed));
  return depth;
}

std::vector<RefinedRegion> read_regions(Deck& deck, const MeshSpec& domain) {
  std::vector<RefinedRegion> regions;
  for (const std::string& block : numbered_blocks(deck, region_prefix)) {
    RefinedRegion region{
        .level = deck.get<int>(block + "/level", "the least level in the region; the root is 0")};
    deck.require(block + "/level", region.level >= 0 && region.level <= 30, "must be from 0 to 30");
    for (int axis = 0; axis < 3; ++axis) {
      region.lower[axis] = deck.get_or(bound_key(block, axis, false), domain.lower[axis],
                                       "an end of the region; by default the mesh's");
      region.upper[axis] = deck.get_or(bound_key(block, axis, true), domain.upper[axis],
                                       "an end of the region; by default the mesh's");
    }
    regions.push_back(region);
  }
  return regions;
}

Criterion read_criterion(Deck& deck, const std::string& block, const Declarations& program) {
  const std::vector<NamedComponent> choices = named_components(program);
  std::vector<std::string> names(choices.size());
  std::ranges::transform(choices, names.begin(), &NamedComponent::name);
  const NamedComponent& chosen = *std::ranges::find(
      choices,
      deck.choose_name(block + "/field", names, {}, "a component, or a variable for its first"),
      &NamedComponent::name);
  using enum DeckIndicator::Method;
  DeckIndicator indicator{
      deck.choose<DeckIndicator::Method>(block + "/method",
                                         {{"derivative_order_1", first_derivative},
                                          {"derivative_order_2", second_derivative},
                                          {"lohner", lohner}},
                                         first_derivative, "the indicator")};
  if (indicator.method == lohner) {
    Real& filter = indicator.lohner.filter;
    filter = deck.get_or(block + "/filter", filter, "ripples under this share do not count");
    deck.require(block + "/filter", filter >= 0, "cannot be negative");
  }
  Thresholds limits;
  limits.refine =
      deck.get_or(block + "/refine_tol", limits.refine, "refine where the indicator is above this");
  limits.coarsen = deck.get_or(block + "/derefine_tol", limits.coarsen,
                               "coarsen where it is below this throughout");
  limits.max_level = deck.get_or(block + "/max_level", 30,
                                 "the finest level that this criterion asks for; the root is 0");
  deck.require(block + "/max_level", limits.max_level >= 0, "cannot be negative");
  return chosen.variable->criterion(chosen.component, indicator, limits);
}

}  // namespace

std::vector<std::string> numbered_blocks(const Deck& deck, const std::string& prefix) {
  std::vector<std::string> blocks = deck.blocks_starting_with(prefix);
  std::erase(blocks, prefix);
  return blocks;
}

MeshSpec read_domain(Deck& deck) {
  MeshSpec spec{.ghosts = 1};
  using enum Coordinates;
  spec.coordinates =
      deck.choose<Coordinates>(coordinates_key,
                               {{"cartesian", cartesian},
                                {"cylindrical", cylindrical},
                                {"spherical_polar", spherical_polar}},
                               cartesian, "x, y and z; R, phi and z; or r, theta and phi");
  for (int axis = 0; axis < 3; ++axis) {
    const std::string key = cells_key(mesh_block, axis);
    spec.cells[axis] = axis == 0 ? deck.get<int>(key, "root cells")
                                 : deck.get_or(key, 1, "root cells; an axis of one is inactive");
    spec.lower[axis] = read_bound(deck, spec, axis, false);
    spec.upper[axis] = read_bound(deck, spec, axis, true);
    spec.ratios[axis] =
        deck.get_or<Real>(ratio_key(axis), 1, "each root cell's width over that of the one before");
    const std::string block_key = cells_key("parthenon/meshblock", axis);
    const int block =
        deck.get_or(block_key, spec.cells[axis], "cells in a block; by default the mesh's");
    if (deck.has(block_key)) deck.require(block_key, block >= 1, "a block needs at least one cell");
    spec.block_cells[axis] = spec.active(axis) ? block : 1;
  }
  validate_against(deck, spec);
  return spec;
}

std::string domain_stand_in(Deck deck, const std::string& key) {
  for (int axis = 0; axis < 3; ++axis) {
    if (key == cells_key(mesh_block, axis))
      return deck.get_or(cells_key("parthenon/meshblock", axis), axis < 2 ? "16" : "1");
    const bool curved = lower_case(deck.get_or(coordinates_key, "cartesian")) != "cartesian";
    if (key == bound_key(mesh_block, axis, false)) return curved ? "0" : "-1e30";
    if (key == bound_key(mesh_block, axis, true)) return curved && axis > 0 ? "3.1415927" : "1e30";
  }
  return "";
}

int sparse_margin(const Deck& deck, const MeshSpec& spec, const Declarations& program,
                  const std::optional<RungeKutta>& own_method) {
  const auto is_sparse = [](const Field& field) { return field.has(Property::sparse); };
  if (std::ranges::none_of(program.fields, is_sparse)) return 0;
  int margin = max(4, 2 * spec.ghosts);
  for (const OwnEvolution& own : program.own_evolutions) {
    if (std::ranges::any_of(own.equations.fields, is_sparse))
      margin = max(margin, own_method.value_or(own.method).stages() * own.equations.ghosts);
  }
  for (int axis = 0; axis < 3; ++axis) {
    deck.require(
        cells_key("parthenon/meshblock", axis),
        !spec.active(axis) || spec.block_cells[axis] >= margin,
        fmt::format(
            "sparse fields need blocks of at least {} cells, or a value could cross one in a step",
            margin));
  }
  return margin;
}

MeshSettings read_mesh_settings(Deck& deck, const Declarations& program) {
  MeshSettings settings{read_domain(deck)};
  MeshSpec& spec = settings.spec;
  spec.spacings = program.spacings;
  check_program_serves(deck, spec, program);
  spec.ghosts = read_ghost_depth(deck, program);
  std::vector<std::string> conditions = built_in_conditions;
  for (const auto& [name, field] : program.boundaries) {
    if (std::ranges::count(conditions, name) == 0) conditions.push_back(name);
  }
  for (int end = 0; end < 6; ++end) {
    spec.boundaries[end / 2][end % 2] = deck.choose_name(
        boundary_key(end / 2, end % 2 == 1), conditions, "outflow", "boundary condition");
  }

  // The keys of a kind of refinement that is switched off are checked too, and so raise no warning.
  const std::string kind =
      deck.choose_name(mesh_block + "/refinement", {"none", "static", "adaptive"}, "none",
                       "how the mesh is refined");
  const int levels =
      deck.get_or(mesh_block + "/numlevel", 1, "levels of an adaptive mesh, the root among them");
  deck.require(mesh_block + "/numlevel", levels >= 1, "must be at least 1");
  settings.derefine_count = deck.get_or(mesh_block + "/derefine_count", 10,
                                        "cycles for which a block must wish to coarsen");
  deck.require(mesh_block + "/derefine_count", settings.derefine_count >= 0, "cannot be negative");
  const std::vector<RefinedRegion> regions = read_regions(deck, spec);
  settings.criteria = program.criteria;
  for (const std::string& block : numbered_blocks(deck, "parthenon/refinement")) {
    settings.criteria.push_back(read_criterion(deck, block, program));
  }

  settings.adaptive = kind == "adaptive" && levels > 1;
  settings.adapts_on_one_level = kind == "adaptive" && levels == 1;
  if (kind != "none") spec.regions = regions;
  if (settings.adaptive) spec.max_level = levels - 1;
  for (const RefinedRegion& region : spec.regions) {
    if (!settings.adaptive) spec.max_level = max(spec.max_level, region.level);
  }
  deck.require(mesh_block + "/refinement", !settings.adaptive || !settings.criteria.empty(),
               "needs a criterion, such as a <parthenon/refinement0> block");
  if (!settings.adaptive) settings.criteria.clear();
  validate_against(deck, spec);
  check_boundary_functions(deck, settings, program);
  if (kind == "adaptive" && !deck.has(mesh_block + "/numlevel")) {
    settings.warnings.push_back("the mesh is adaptive, but without " + mesh_block +
                                "/numlevel it has one level");
  }
  if (!deck.has(mesh_block + "/refinement") && (levels > 1 || !regions.empty())) {
    settings.warnings.push_back("the deck asks for finer levels, but without " + mesh_block +
                                "/refinement it gets none");
  }
  return settings;
}

void fit_to_saved_mesh(const Deck& deck, const Declarations& program, MeshSettings& settings,
                       const MeshSpec& saved, int finest_level,
                       std::vector<std::string>& warnings) {
  MeshSpec& spec = settings.spec;
  const auto require_same = [&](const std::string& key, const auto& now, const auto& then) {
    deck.require(key, now == then,
                 fmt::format("cannot change in a restart; the checkpoint has {}", then));
  };
  const auto name_of = [](const MeshSpec& one) {
    return std::string(coordinates_names[static_cast<int>(one.coordinates)]);
  };
  require_same(coordinates_key, name_of(spec), name_of(saved));
  for (int axis = 0; axis < 3; ++axis) {
    if (is_saved_bound(spec.lower[axis], saved.lower[axis])) spec.lower[axis] = saved.lower[axis];
    if (is_saved_bound(spec.upper[axis], saved.upper[axis])) spec.upper[axis] = saved.upper[axis];
    require_same(cells_key(mesh_block, axis), spec.cells[axis], saved.cells[axis]);
    require_same(cells_key("parthenon/meshblock", axis), spec.block_cells[axis],
                 saved.block_cells[axis]);
    require_same(bound_key(mesh_block, axis, false), spec.lower[axis], saved.lower[axis]);
    require_same(bound_key(mesh_block, axis, true), spec.upper[axis], saved.upper[axis]);
    if (is_saved_bound(spec.ratios[axis], saved.ratios[axis]))
      spec.ratios[axis] = saved.ratios[axis];
    if (spec.active(axis)) require_same(ratio_key(axis), spec.ratios[axis], saved.ratios[axis]);
    if (const std::string cause = spacing_mismatch(spec, saved, axis); !cause.empty())
      throw InputError("Simulation::set_spacing cannot change in a restart: " + cause);
    if (!spec.active(axis) || !spec.periodic(axis) || saved.periodic(axis)) continue;
    for (const Field& field : program.fields) {
      deck.require(
          boundary_key(axis, false), !field.staggered() || field.has(Property::derived),
          fmt::format(
              "cannot become periodic in a restart, since '{}' has values of its own on each end",
              field.name()));
    }
  }
  deck.require(mesh_block + "/numlevel", !settings.adaptive || spec.max_level >= finest_level,
               fmt::format("the checkpoint has {} levels already", finest_level + 1));
  if (settings.adapts_on_one_level && finest_level > 0) {
    warnings.push_back(fmt::format(
        "with {}/numlevel = 1 the checkpoint's mesh of {} levels stays frozen; raise it to go on "
        "adapting, or set refinement = none",
        mesh_block, finest_level + 1));
  }
  spec.max_level =
      max(spec.max_level, finest_level);  // a mesh that no longer adapts stays as it is
  validate_against(deck, spec);
}

}  // namespace meshpack::detail
