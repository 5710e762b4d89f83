#pragma once

#include <meshpack/field/fields.hpp>
#include <meshpack/solver/law_kernels.hpp>
#include <meshpack/solver/options.hpp>

namespace meshpack::detail {

/// A law's kernels for this kind of mesh. Throws an InputError if it has none for the scheme.
std::shared_ptr<const LawKernels> kernels_on(const MeshSpec& spec, const Field& field,
                                             std::shared_ptr<const LawKernels> kernels,
                                             const Scheme& scheme);

/// Throws unless this law can evolve this field with these options.
void check_choices(Fields& fields, const Field& field, const SolverOptions& options,
                   const LawKernels& kernels);

}  // namespace meshpack::detail
