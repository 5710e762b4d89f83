#pragma once

#include <optional>
#include <vector>

#include <meshpack/solver/integrator.hpp>
#include <meshpack/solver/law_kernels.hpp>
#include <meshpack/solver/options.hpp>

namespace meshpack::detail {

bool has_terms(const Coupling& coupling, const Field& field);

/// The fields that a step works in; see Stage.
struct Registers {
  std::vector<Field> states;  ///< the solution, then the intermediate stages
  /// For a magnetized law: the faces of each state, and the electric field.
  std::vector<Field> faces;
  std::optional<Field> edges;
  /// For first-order flux correction.
  std::optional<Field> marks;
  std::optional<Field> backup;
  std::optional<Field> face_backup;
  /// For scalars.
  std::optional<Field> mass_flux;
  std::optional<Field> mass_source;
  std::optional<Field> leeway;

  /// Declares them; adds none to any Fields.
  Registers(const Field& solution, const SolverOptions& options, const LawTraits& law);
  /// All but the solution and the edges. Those can wait for the first step, and then take the
  /// storage that an initial vector potential has left.
  std::vector<Field> scratch() const;
};

}  // namespace meshpack::detail
