#pragma once

#include <meshpack/elliptic/level.hpp>
#include <meshpack/elliptic/strips.hpp>
#include <meshpack/field/fields.hpp>

namespace meshpack::detail::mg {

/// An EllipticTerm in a kernel. A constant has some other field's pack.
struct TermPack {
  Pack pack;
  int variable;  ///< -1 for a constant
  Real constant;

  MESHPACK_INLINE Real operator()(const Cell& cell) const {
    return variable < 0 ? constant : pack.load<1>(cell, variable)[0];
  }
};

/// Of a vector that is, like f, a density times the volumes.
struct Moments {
  Real sum;
  Real norm;  ///< the root of the integral of the density's square
};

/// Vectors on the finest level, whose patches are the mesh's blocks, during one solve. Its calls
/// are collective, and those that return sums block. No sum depends on the ranks.
class Leaves {
 public:
  /// `any` is a field that the rest resemble.
  Leaves(const Stream& stream, Fields& fields, const Field& any, Level& level, MemoryPool& memory)
      : stream_(stream),
        fields_(fields),
        pack_(fields.pack(stream, any)),
        level_(level),
        strips_(stream, memory, pack_) {}

  // Between fields and vectors.

  void load(const EllipticTerm& term, Real* to) const;
  /// Loads it times the volumes, with the Neumann values that are in the level's slots.
  Moments load_source(const EllipticTerm& term, Real* to);
  /// Of the domain, once a source has been loaded.
  Real volume() const { return volume_; }
  /// Stores the vector less `offset`. With `b` it sets the ghosts too, from the level's slots.
  void store(const Real* from, Real offset, const EllipticTerm& term, const EllipticTerm* b) const;

  /// Throws if either is negative or not finite anywhere, and says whether a is anywhere positive.
  bool check_coefficients(const EllipticTerm& a, const EllipticTerm& b) const;
  /// Sets the level's stored coefficients, and overwrites its u.
  void set_coefficients(const EllipticTerm& a, const EllipticTerm& b) const;

  // Algebra.

  /// to = x + factor y, where x may be null. Any of them may be the same.
  void combine(Real* to, const Real* x, Real factor, const Real* y) const;
  /// to += factor y, where a null y stands for the volumes.
  Moments add(Real* to, Real factor, const Real* y) const;
  /// The sums of x y and of x z. If all are densities times volumes, each is divided by its volume.
  Vec<2> products(const Real* x, const Real* y, const Real* z, bool of_densities) const;

  /// to = A u
  void apply(const Real* u, Real* to) const;

  struct Residual {
    Real norm;
    Real integral_of_u;
  };
  /// Of f − A u, which goes into `to` unless that is null.
  Residual residual(const Real* u, const Real* f, Real* to) const;

 private:
  TermPack pack_of(const EllipticTerm& term) const;

  Stream stream_;
  Fields& fields_;
  Pack pack_;
  Level& level_;
  Strips strips_;
  Real volume_ = 0;
};

}  // namespace meshpack::detail::mg
