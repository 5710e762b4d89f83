#pragma once

#include <meshpack/field/fraction.hpp>
#include <meshpack/field/neighborhood_pack.hpp>
#include <meshpack/field/team_loop.hpp>

// How a criterion's quantity is read. `at(locate(cell), offset)` is that of `cell + offset`, which
// must lie in the same direction from the block as `cell`.

namespace meshpack::detail {

/// One component of a field.
struct Component {
  using State = Vec<1>;
  MESHPACK_INLINE Real operator()(const State& value) const { return value[0]; }
};

/// The fraction of the passive scalar in a component.
struct ScalarFraction {
  using State = Vec<2>;  // the density and the scalar
  int component;
  MESHPACK_INLINE Real operator()(const State& u) const { return fraction_of(u[1], u[0]); }
};

/// A function of one field's state, which reads neighbours in place.
template <class Quantity>
struct QuantityOfState {
  Quantity quantity;
  NeighborhoodPack field;
  int first_component;

  MESHPACK_INLINE const Pack& pack() const { return field.pack(); }
  MESHPACK_INLINE const Real* locate(const Cell& cell) const {
    return field.address(cell) + first_component * field.component_stride();
  }
  MESHPACK_INLINE Real at(const Real* place, const Index3& offset) const {
    const Real* const cell = place + dot(offset, pack().strides());
    if constexpr (std::is_same_v<Quantity, ScalarFraction>) {
      return quantity({*cell, cell[quantity.component * field.component_stride()]});
    } else {
      return quantity(field.load<Quantity::State::size>(cell));
    }
  }
  MESHPACK_INLINE void prefetch(const Cell& corner, const Index3& extent) const {
    prefetch_small_box(locate(corner), extent, pack().strides(), Quantity::State::size,
                       field.component_stride());
  }
};

/// A function of a pack and a cell.
template <class Function>
struct QuantityOfPack {
  Function function;
  Pack fields;

  MESHPACK_INLINE const Pack& pack() const { return fields; }
  MESHPACK_INLINE Cell locate(const Cell& cell) const { return cell; }
  MESHPACK_INLINE Real at(const Cell& place, const Index3& offset) const {
    return function(fields, place + offset);
  }
  MESHPACK_INLINE void prefetch(const Cell&, const Index3&) const {}
};

}  // namespace meshpack::detail
