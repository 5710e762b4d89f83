#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <meshpack/core/internal.hpp>
#include <meshpack/field/centering.hpp>

namespace meshpack {

/// When a sparse field needs storage on a block. Where it has none, its value is zero.
struct Sparsity {
  /// A block is empty if no value on it is larger than this in magnitude.
  Real threshold = 0;
  /// An empty block, with nothing about to flow in, is released after this many updates in a row.
  int patience = 5;
};

/// What a field declares about itself. Write it with designated initializers.
struct FieldProperties {
  static constexpr int most_vectors = 32;

  /// A face or edge field has three components for each of these, one for each axis.
  int components = 1;
  Centering centering = Centering::cell;
  /// One for each component, or none to number them.
  std::vector<std::string> component_names{};
  /// Where each spatial vector starts among the components. A reflecting boundary flips the sign of
  /// the component that is normal to it.
  std::vector<int> vectors{};
  /// It is the density of a quantity whose total is conserved. For cell fields.
  bool conserved = false;
  /// It is recomputed from other fields, or is workspace. Checkpoints leave it out, and a user's
  /// boundary that has no function for it acts as outflow.
  bool derived = false;
  /// It has storage only on the blocks that need it; see SparseTracker. For cell fields.
  std::optional<Sparsity> sparse{};
  /// So many passive scalars follow the components, as `scalar_density_0` and so on. Each is the
  /// first component, a density, times a fraction. For dense cell fields; see docs/solver.md.
  int scalars = 0;
  /// For each component, the sign that it takes in a reflecting boundary across x1, x2 and x3: 1 or
  /// -1. The xy part of a tensor has {-1, -1, 1}. It takes the place of `vectors`.
  std::vector<Index3> parity{};
  /// Its values are whole numbers, such as a mask's, and stay so between levels and in files.
  /// They are stored as Reals, which are exact up to 2^53, or 2^24 in single precision.
  bool integer = false;
};

/// A property by which a pack can choose cell fields.
enum class Property { conserved, derived, sparse };

/// The handle of a field: its name and properties, and no data. It is cheap to copy,
/// compares by identity, and can be added to any number of `Fields`. It stays on the host.
class Field {
 public:
  /// Throws an Error if the name is empty or the properties contradict each other.
  explicit Field(std::string name, FieldProperties properties = {});

  /// A derived field that is laid out, allocated and bounded like this one, for an intermediate
  /// stage. It can take another centring. It loses its values in a remesh.
  Field scratch(std::string name, std::optional<Centering> centering = {}) const;
  /// The field that `scratch` was called on, or else this one.
  Field original() const;

  bool is_scratch() const { return original() != *this; }

  /// A scratch field of one value on each element, with no original that is stored. Without
  /// `ghosts` it stores only the elements in and on each block, and `Fields` does not list it.
  static Field workspace(detail::Internal, std::string name, Centering centering, bool ghosts);
  /// The indices that are stored on a block.
  Box storage(detail::Internal, const BlockShape& shape) const;
  bool has_ghosts(detail::Internal) const;
  bool is_workspace(detail::Internal) const;

  const std::string& name() const;
  const FieldProperties& properties() const;
  Centering centering() const { return properties().centering; }
  bool staggered() const { return centering() != Centering::cell; }
  /// The count of its arrays on a block, scalars included.
  int components() const;
  /// The indices of a component's elements in and on a block; for a cell field, the interior.
  Box elements(const BlockShape& shape, int component) const;
  bool has(Property property) const;
  /// `NAME_COMPONENT`, or `NAME` alone for a scalar with no component name.
  std::string component_name(int component) const;

  friend bool operator==(const Field&, const Field&) = default;
  friend bool operator<(const Field& a, const Field& b) { return a.declaration_ < b.declaration_; }

 private:
  struct Declaration;
  std::shared_ptr<const Declaration> declaration_;
};

}  // namespace meshpack
