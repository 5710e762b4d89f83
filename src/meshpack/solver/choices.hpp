#pragma once

#include <meshpack/field/fields.hpp>
#include <meshpack/solver/law_kernels.hpp>
#include <meshpack/solver/options.hpp>

namespace meshpack::detail {

/// Throws unless this law can evolve this field with these options.
void check_choices(Fields& fields, const Field& field, const SolverOptions& options,
                   const LawKernels& kernels);

}  // namespace meshpack::detail
