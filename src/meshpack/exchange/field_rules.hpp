#pragma once

#include <map>
#include <string>
#include <utility>

#include <meshpack/exchange/boundary.hpp>
#include <meshpack/exchange/level_operators.hpp>

namespace meshpack::detail {

/// How each field crosses the ends of the domain and the interfaces between levels. A scratch field
/// follows its original.
class FieldRules {
 public:
  void add_boundary(const std::string& name, const Field& field, BoundaryLauncher launcher);
  /// `state_size` is the operator's, and must be 1 or the field's components, less scalars.
  void set_restriction(const Field& field, int state_size, LevelLauncher launcher);
  void set_prolongation(const Field& field, int state_size, LevelLauncher launcher);
  /// The latest suggestion holds unless a prolongation is set, or its author withdraws it.
  void suggest_prolongation(const Field& field, LevelLauncher launcher, const void* author);
  void withdraw_prolongation(const Field& field, const void* author);
  void set_axial_vector(const Field& field, const AxialVector& vector);

  /// Throws an InputError if the name is neither built in nor added for this field.
  BoundaryLauncher boundary(const std::string& name, const Field& field) const;
  LevelLauncher restriction(const Field& field) const;
  LevelLauncher prolongation(const Field& field) const;

  /// Changes with every new rule.
  int revision() const { return revision_; }

 private:
  std::map<std::pair<std::string, Field>, BoundaryLauncher> boundaries_;
  std::map<Field, LevelLauncher> restrictions_;
  std::map<Field, LevelLauncher> prolongations_;
  std::map<Field, std::pair<LevelLauncher, const void*>> suggestions_;
  std::map<Field, AxialVector> axial_vectors_;
  int revision_ = 0;
};

}  // namespace meshpack::detail
