#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <meshpack/elliptic/request.hpp>

namespace meshpack::detail::mg {
namespace {

void check_term(const Fields& fields, const char* role, const EllipticTerm& term, bool is_written) {
  const auto refuse = [&](const std::string& cause) {
    throw Error(fmt::format("an elliptic equation's {} {}", role, cause));
  };
  if (!term.field) {
    if (is_written) refuse("must be a field, not a constant");
    return;
  }
  const Field& field = *term.field;
  if (std::ranges::count(fields.all(), field) == 0)
    refuse(fmt::format("is '{}', which has not been added to the solver's fields", field.name()));
  if (field.staggered() || field.has(Property::sparse))
    refuse(fmt::format("must be a dense cell field, which '{}' is not", field.name()));
  if (is_written && field.properties().integer)
    refuse(fmt::format("cannot be the integer field '{}'", field.name()));
  if (term.component < 0 || term.component >= field.components())
    refuse(fmt::format("is component {} of '{}', which has {}", term.component, field.name(),
                       field.components()));
}

std::string solve_text(const EllipticEquation& equation) {
  return fmt::format("the elliptic solve for '{}'",
                     equation.u.field->component_name(equation.u.component));
}

}  // namespace

void check_request(const Fields& fields, const EllipticEquation& equation,
                   const EllipticOptions& options, bool has_boundary_values) {
  check_term(fields, "u", equation.u, true);
  check_term(fields, "f", equation.f, false);
  check_term(fields, "a", equation.a, false);
  check_term(fields, "b", equation.b, false);
  const auto require = [&](bool condition, const char* cause) {
    if (!condition) throw Error(fmt::format("{} {}", solve_text(equation), cause));
  };
  require(options.tolerance > 0, "needs a positive tolerance");
  require(options.most_iterations > 0, "needs most_iterations of at least 1");
  require(options.sweeps > 0, "needs at least one sweep");
  if (!equation.own_operator) return;
  const EllipticOperator& own = *equation.own_operator;
  check_term(fields, "own_operator.in", own.in, true);
  check_term(fields, "own_operator.out", own.out, true);
  require(static_cast<bool>(own.apply), "has an own operator with nothing to apply");
  require(is_krylov(options.method) || options.method == EllipticMethod::automatic,
          "has an own operator, which only cg and bicgstab can take");
  require(!has_boundary_values,
          "cannot have boundary values with an own operator; move their terms into f");
  for (const EllipticTerm& term : {own.in, own.out}) {
    require(term.field != equation.u.field || term.component != equation.u.component,
            "cannot lend u to its own operator, which would overwrite it");
  }
}

EllipticMethod chosen_method(const MeshSpec& spec, const EllipticEquation& equation,
                             EllipticMethod asked) {
  if (asked != EllipticMethod::automatic) return asked;
  Real shortest = std::numeric_limits<Real>::max();
  Real longest = 0;
  for (const Axis axis : spec.block_shape().active_axes()) {
    const Real width = (spec.upper[axis] - spec.lower[axis]) / spec.cells[axis];
    shortest = min(shortest, width);
    longest = max(longest, width);
  }
  const bool is_plain =
      spec.uniform() && !equation.b.field && !equation.own_operator && longest <= 4 * shortest;
  return is_plain ? EllipticMethod::full_multigrid : EllipticMethod::bicgstab;
}

void refuse_source(const EllipticEquation& equation, bool has_boundary_values) {
  throw Error(fmt::format("{} has a source{} with NaN, infinity, or values too large to square",
                          solve_text(equation), has_boundary_values ? " or boundary values" : ""));
}

void check_outcome(const EllipticEquation& equation, const EllipticOptions& options,
                   const EllipticResult& result) {
  if (!std::isfinite(result.residual)) {
    const bool at_once = options.method != EllipticMethod::full_multigrid && result.iterations <= 1;
    throw Error(fmt::format("{} has a residual that is NaN or infinite{}", solve_text(equation),
                            !at_once ? fmt::format(" after {} iterations", result.iterations)
                            : equation.own_operator
                                ? "; look at the own operator, and at the values that u starts from"
                                : "; look at the values that u starts from"));
  }
  if (result.residual <= options.tolerance) return;
  const bool is_rounding = result.residual < std::sqrt(std::numeric_limits<Real>::epsilon());
  throw Error(
      fmt::format("{} did not converge: after {} iterations the residual is {:.3g} of the source, "
                  "and the tolerance is {:.3g}{}",
                  solve_text(equation), result.iterations, result.residual, options.tolerance,
                  is_rounding                 ? ", which may be less than rounding allows"
                  : is_krylov(options.method) ? ""
                                              : "; jumps in b and long cells need cg or bicgstab"));
}

}  // namespace meshpack::detail::mg
