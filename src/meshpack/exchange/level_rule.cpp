#include <fmt/core.h>

#include <meshpack/exchange/level_rule.hpp>
#include <meshpack/exchange/polynomial_kernel.hpp>
#include <meshpack/exchange/polynomial_weights.hpp>

namespace meshpack::detail {
namespace {

/// Scalars are prolonged as fractions of a density, which only a Cross's kernel does.
void refuse_scalars(const Field& field) {
  if (field.properties().scalars == 0) return;
  throw Error(fmt::format(
      "field '{}' has scalars, so its operators between levels can read only Children or a Cross; "
      "make the scalars components",
      field.name()));
}

/// `what` is the operator, and `cure` what could be made less of it.
void require_block_cells(const MeshSpec& spec, const Field& field, int least,
                         const std::string& what, const char* cure) {
  for (int axis = 0; axis < 3 && spec.max_level > 0; ++axis) {
    const int cells = spec.block_shape().cells[axis];
    if (!spec.active(axis) || cells >= least) continue;
    throw InputError(fmt::format(
        "the {} of field '{}' needs blocks of at least {} cells along x{}, not {}; use larger "
        "blocks or a lower {}",
        what, field.name(), least + least % 2, axis + 1, cells, cure));
  }
}

template <class Operator>
LevelLauncher checked_polynomial(const MeshSpec& spec, const Field& field,
                                 const Operator& polynomial, const char* what) {
  refuse_scalars(field);
  if (field.properties().integer) {
    throw Error(
        fmt::format("field '{}' holds whole numbers, which a polynomial {} would not keep; leave "
                    "it the default",
                    field.name(), what));
  }
  require_block_cells(spec, field, least_cells(polynomial),
                      fmt::format("{} of order {}", what, polynomial.order), "order");
  // A mesh of one level has no transfers for it, and may have blocks that it does not fit.
  if (spec.max_level == 0) return [](const Stream&, const TransferRange&, const LevelArguments&) {};
  return polynomial_launcher(polynomial, spec.block_shape());
}

}  // namespace

void check_state_size(const Field& field, int state_size) {
  if (state_size == 1) return;
  if (placements(field.centering()) > 1) {
    throw Error(
        fmt::format("the components of field '{}' lie in different places, so its operator's State "
                    "must be a Vec<1>",
                    field.name()));
  }
  const int components = field.properties().components;
  if (state_size == components) return;
  throw Error(fmt::format("field '{}' has {} components, but its operator's State has {}",
                          field.name(), components, state_size));
}

void check_cross_prolongation(const Field& field) {
  if (!field.staggered()) return;
  throw Error(fmt::format(
      "field '{}' is staggered, so its prolongation cannot read a Cross; use LagrangeProlongation, "
      "ConservativeProlongation or one that reads a LevelStencil",
      field.name()));
}

void check_stencil_restriction(const MeshSpec& spec, const Field& field, int radius) {
  refuse_scalars(field);
  require_block_cells(spec, field, 2 * radius + 2, fmt::format("restriction of radius {}", radius),
                      "radius");
}

void check_stencil_prolongation(const MeshSpec& spec, const Field& field, int radius) {
  refuse_scalars(field);
  const std::string what = fmt::format("prolongation of radius {}", radius);
  if (spec.max_level > 0 && spec.ghosts < radius) {
    throw InputError(fmt::format(
        "the {} of field '{}' needs {} ghost layers, not {}; use more ghosts or a lower radius",
        what, field.name(), radius, spec.ghosts));
  }
  // So that every cell within `radius` of an end is among the `cells_that_see_ghosts`.
  require_block_cells(spec, field, 2 * (radius + divide_up(spec.ghosts, 2)), what, "radius");
}

LevelRule polynomial_rule(const MeshSpec& spec, const Field& field,
                          const PolynomialRestriction& restriction) {
  return {checked_polynomial(spec, field, restriction, "restriction")};
}

LevelRule polynomial_rule(const MeshSpec& spec, const Field& field,
                          const PolynomialProlongation& prolongation) {
  return {checked_polynomial(spec, field, prolongation, "prolongation"), true};
}

}  // namespace meshpack::detail
