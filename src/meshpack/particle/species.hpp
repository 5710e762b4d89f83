#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <meshpack/core/internal.hpp>
#include <meshpack/core/numbers.hpp>

namespace meshpack {

/// The handle of an attribute, good for particles of the species that declared it. Kernels capture
/// it by value.
template <class T>
struct Attribute {
  int column;  ///< of the first component, among the species' columns of this type
};

namespace detail {

struct AttributeDeclaration {
  std::string name;
  bool is_integer;
  int column;
  int components;
};

/// How many arrays of each type hold some particles. The position is in the first three real ones,
/// and the id in the first integer one.
struct ParticleColumns {
  int reals = 3;
  int integers = 1;
  std::vector<int> vectors{};  ///< the first columns of what a reflection mirrors
};

}  // namespace detail

/// The name and the attributes of a kind of particle, and no data. Copies share them, and compare
/// by identity. Every rank declares the same ones, before it makes a ParticleSet of the species.
/// Names are made of letters, digits and underscores; `id` and `position` are taken.
class Species {
 public:
  explicit Species(const std::string& name);

  Attribute<Real> add_real(const std::string& name, int components = 1);
  Attribute<std::int64_t> add_integer(const std::string& name, int components = 1);
  /// Three real components, of which a reflecting boundary flips the normal one. They are along the
  /// unit vectors of the particle's place, and turn with those when it crosses a `polar` end.
  Attribute<Real> add_vector(const std::string& name);

  const std::string& name() const;

  friend bool operator==(const Species&, const Species&) = default;

  /// They start with `id` and `position`.
  const std::vector<detail::AttributeDeclaration>& attributes(detail::Internal) const;

 private:
  friend class ParticleSet;
  struct Declaration;

  int declare(const std::string& attribute, bool is_integer, int components);
  /// No attribute can be added after this.
  const detail::ParticleColumns& final_columns() const;

  std::shared_ptr<Declaration> declaration_;
};

}  // namespace meshpack
