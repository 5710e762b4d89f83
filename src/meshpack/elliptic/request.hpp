#pragma once

#include <meshpack/elliptic/equation.hpp>
#include <meshpack/field/fields.hpp>

// What a solve may be asked, and what it says when it fails. All ranks come to the same answers.

namespace meshpack::detail::mg {

inline bool is_krylov(EllipticMethod method) {
  return method == EllipticMethod::cg || method == EllipticMethod::bicgstab;
}

/// Throws unless the fields and the options make sense.
void check_request(const Fields& fields, const EllipticEquation& equation,
                   const EllipticOptions& options, bool has_boundary_values);

/// Any but `automatic`.
EllipticMethod chosen_method(const MeshSpec& spec, const EllipticEquation& equation,
                             EllipticMethod asked);

[[noreturn]] void refuse_source(const EllipticEquation& equation, bool has_boundary_values);

/// Throws unless it has converged.
void check_outcome(const EllipticEquation& equation, const EllipticOptions& options,
                   const EllipticResult& result);

}  // namespace meshpack::detail::mg
