#pragma once

#include <meshpack/field.hpp>
#include <meshpack/fluid/medium.hpp>

namespace meshpack::fluid {

/// For kernels of your own: reads and writes the cells of a gas's `cons`, whichever components the
/// deck has given it. Capture it by value.
template <class Eos>
struct Converter {
  Eos eos;
  Real isothermal_sound_speed;  ///< zero for a gas that has an energy
  bool magnetized;

  MESHPACK_INLINE bool has_energy() const { return isothermal_sound_speed == 0; }
  /// The component of the first passive scalar.
  MESHPACK_INLINE int first_scalar() const { return 4 + has_energy() + 3 * magnetized; }

  /// What the gas lacks is zero.
  MESHPACK_INLINE Conserved load(const Pack& cons, const Cell& cell) const {
    Conserved u{cons(cell), cons.load<3>(cell, 1)};
    if (has_energy()) u.energy = cons(cell, 4);
    if (magnetized) u.magnetic_field = cons.load<3>(cell, 4 + has_energy());
    return u;
  }

  /// The cells' magnetic field is only a copy; to change it, change the faces.
  MESHPACK_INLINE void store(const Pack& cons, const Cell& cell, const Conserved& u) const {
    cons(cell) = u.density;
    cons.store(cell, u.momentum, 1);
    if (has_energy()) cons(cell, 4) = u.energy;
    if (magnetized) cons.store(cell, u.magnetic_field, 4 + has_energy());
  }

  MESHPACK_INLINE Primitive primitive(const Conserved& u) const {
    const Vec<3> b = select(magnetized, u.magnetic_field, {});
    const Vec<8> w = Medium<Eos, true>{eos}.to_primitive(
        {u.density, u.momentum[0], u.momentum[1], u.momentum[2], u.energy, b[0], b[1], b[2]});
    const Real isothermal = isothermal_sound_speed * isothermal_sound_speed * u.density;
    return {u.density, {w[1], w[2], w[3]}, has_energy() ? w[4] : isothermal, b};
  }
  MESHPACK_INLINE Primitive primitive(const Pack& cons, const Cell& cell) const {
    return primitive(load(cons, cell));
  }

  MESHPACK_INLINE Conserved conserved(const Primitive& w) const {
    const Vec<3> b = select(magnetized, w.magnetic_field, {});
    const Real energy = Medium<Eos, true>{eos}.total_energy(
        {w.density, w.velocity[0], w.velocity[1], w.velocity[2], w.pressure, b[0], b[1], b[2]});
    return {w.density, w.density * w.velocity, has_energy() ? energy : 0, b};
  }

  MESHPACK_INLINE Real sound_speed(const Primitive& w) const {
    if (!has_energy()) return isothermal_sound_speed;
    return Kokkos::sqrt(eos.adiabatic_index(w.density, w.pressure) * w.pressure / w.density);
  }
};

}  // namespace meshpack::fluid
