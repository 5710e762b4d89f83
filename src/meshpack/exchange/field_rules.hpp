#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include <meshpack/exchange/boundary.hpp>
#include <meshpack/exchange/level_rule.hpp>

namespace meshpack::detail {

/// How each field crosses the ends of the domain and the interfaces between levels. A scratch field
/// follows its original, but between levels only if it has the same centring.
class FieldRules {
 public:
  explicit FieldRules(const MeshSpec& spec)
      : uniform_(spec.uniform()), azimuth_(azimuth_of(spec.coordinates)) {}

  void add_boundary(const std::string& name, const Field& field, BoundaryLauncher launcher);
  void set_restriction(const Field& field, LevelRule rule);
  void set_prolongation(const Field& field, LevelRule rule);
  /// The latest suggestion holds unless a prolongation is set, or its author withdraws it.
  void suggest_prolongation(const Field& field, LevelLauncher launcher, const void* author);
  void withdraw_prolongation(const Field& field, const void* author);
  void set_axial_vector(const Field& field, const AxialVector& vector);
  /// Says where a momentum starts among a cell field's components, so that its angular momentum is
  /// conserved between levels.
  void set_momentum(const Field& field, int first);
  /// The component of that momentum along φ, or -1.
  int angular_component(const Field& field) const;

  /// Throws an InputError if the name is neither built in nor added for this field.
  BoundaryLauncher boundary(const std::string& name, const Field& field) const;
  /// Throws that, or one if the blocks are too thin for the condition at an end of this axis.
  void check_boundary(const std::string& name, const Field& field, const BlockShape& shape,
                      int axis) const;
  LevelLauncher restriction(const Field& field) const;
  LevelLauncher prolongation(const Field& field) const;
  /// Whether its prolongation reads the ghosts of a coarse block at all depths and corners.
  bool prolongs_widely(const Field& field) const;
  /// Whether it is staggered, and has both operators of element_operators.hpp.
  bool has_element_operators(const Field& field) const;
  /// The variables of a pack of faces whose prolongation ends by preserving the divergence.
  std::vector<VariableRange> preserving_divergence(const Pack& pack) const;

  /// Changes with every new rule.
  int revision() const { return revision_; }

 private:
  using LevelRules = std::map<std::pair<Field, Centering>, LevelRule>;
  static const LevelRule* find(const LevelRules& rules, const Field& field);
  void refuse_unless_uniform(const Field& field) const;

  bool uniform_;
  int azimuth_;
  std::map<Field, int> momenta_;
  std::map<std::pair<std::string, Field>, BoundaryLauncher> boundaries_;
  LevelRules restrictions_;
  LevelRules prolongations_;
  std::map<Field, std::pair<LevelLauncher, const void*>> suggestions_;
  std::map<Field, AxialVector> axial_vectors_;
  int revision_ = 0;
};

}  // namespace meshpack::detail
