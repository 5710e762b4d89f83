#pragma once

#include <meshpack/exchange/level_kernels.hpp>
#include <meshpack/exchange/stencil_kernels.hpp>

// From a user's operator to the kernel that applies it, if it suits the field and the mesh.

namespace meshpack::detail {

/// How a field goes to the next coarser or finer level.
struct LevelRule {
  LevelLauncher launcher;
  bool wide = false;  ///< whether it reads the source block's ghosts at any depth and corner
};

// These throw an Error that names the field.
void check_state_size(const Field& field, int state_size);
void check_cross_prolongation(const Field& field);
void check_stencil_restriction(const MeshSpec& spec, const Field& field, int radius);
void check_stencil_prolongation(const MeshSpec& spec, const Field& field, int radius);
LevelRule polynomial_rule(const MeshSpec& spec, const Field& field,
                          const PolynomialRestriction& restriction);
LevelRule polynomial_rule(const MeshSpec& spec, const Field& field,
                          const PolynomialProlongation& prolongation);

template <Restriction Operator>
LevelRule restriction_rule(const MeshSpec& spec, const Field& field, const Operator& restriction) {
  check_state_size(field, Operator::State::size);
  if constexpr (std::derived_from<Operator, PolynomialRestriction>) {
    return polynomial_rule(spec, field, restriction);
  } else if constexpr (ReadsStencil<Operator, typename Operator::State>) {
    check_stencil_restriction(spec, field, Operator::radius);
    return {level_launcher<StencilRestriction>(restriction_label, restriction)};
  } else {
    return {field.staggered() ? level_launcher<StencilRestriction>(
                                    restriction_label, OfChildren<Operator>{restriction})
                              : level_launcher<RestrictTransfer>(restriction_label, restriction)};
  }
}

template <Prolongation Operator>
LevelRule prolongation_rule(const MeshSpec& spec, const Field& field,
                            const Operator& prolongation) {
  check_state_size(field, Operator::State::size);
  if constexpr (std::derived_from<Operator, PolynomialProlongation>) {
    return polynomial_rule(spec, field, prolongation);
  } else if constexpr (ReadsStencil<Operator, Children<typename Operator::State>>) {
    check_stencil_prolongation(spec, field, Operator::radius);
    return {level_launcher<StencilProlongation>(prolongation_label, prolongation),
            Operator::radius > 0};
  } else {
    check_cross_prolongation(field);
    return {level_launcher<ProlongTransfer>(prolongation_label, prolongation)};
  }
}

}  // namespace meshpack::detail
