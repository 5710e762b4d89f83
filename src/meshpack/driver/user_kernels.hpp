#pragma once

#include <type_traits>
#include <vector>

#include <meshpack/exec/memory.hpp>
#include <meshpack/field/fields.hpp>
#include <meshpack/field/reductions.hpp>

// The kernels in which a Simulation runs a program's device functions.

namespace meshpack::detail {

template <class Function>
struct SetCells {
  Function function;
  Pack pack;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    if (!pack.allocated(cell.block)) return;
    // Components that sit in one place share a call.
    const int places = placements(pack.centering());
    for (int place = 0; place < places; ++place) {
      if (!pack.elements(place).contains(cell.index)) continue;
      const auto values = as_vec(function(pack.position(cell, place)));
      for (int n = place; n < values.size; n += places) pack(cell, n) = values[n];
    }
  }
};

template <class Function>
struct FindOccupiedBlocks {
  Function function;
  Pack pack;
  Real threshold;
  int* occupied;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const auto values = as_vec(function(pack.position(cell)));
    for (int n = 0; n < values.size; ++n) {
      if (!(Kokkos::abs(values[n]) <= threshold)) Kokkos::atomic_store(occupied + cell.block, 1);
    }
  }
};

/// Sets a field to `function(x)`. A sparse one first gets storage where that exceeds its threshold.
template <class Function>
void set_field(const Stream& stream, Fields& fields, const Field& field, const Function& function) {
  if (const auto& sparsity = field.properties().sparse) {
    const Pack pack = fields.pack(stream, field);
    const DeviceView<int*> occupied(Kokkos::view_alloc(stream.space(), "occupied blocks"),
                                    pack.blocks());
    for_each_cell(
        stream, "meshpack: find occupied blocks", pack,
        FindOccupiedBlocks<Function>{function, pack, sparsity->threshold, occupied.data()});
    std::vector<int> flags(pack.blocks());
    copy_bytes(stream, flags.data(), occupied.data(), flags.size() * sizeof(int));
    stream.wait();
    fields.set_allocation(stream, field, {flags.begin(), flags.end()});
  }
  const Pack pack = fields.pack(stream, field);
  for_each_cell(stream, "meshpack: initial condition", pack, pack.elements(),
                SetCells<Function>{function, pack});
}

template <class Fraction>
struct SetScalars {
  Fraction fraction;
  Pack pack;
  int scalars;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    for (int n = 0; n < scalars; ++n)
      pack(cell, pack.variables() - scalars + n) = pack(cell) * fraction(pack.position(cell), n);
  }
};

template <class State, class Function>
struct OfComponents {
  Function function;
  Pack pack;
  int first;

  MESHPACK_INLINE AsVec<std::invoke_result_t<Function, State>> operator()(const Cell& cell) const {
    return as_vec(function(pack.load_or_zero<State::size>(cell, first)));
  }
};

/// The integral over the domain of a function of the field's components from `first` on.
template <class State, class Function>
std::vector<Real> integrate(const Stream& stream, Fields& fields, const Field& field, int first,
                            const Function& function) {
  const Pack pack = fields.pack(stream, field);
  const auto totals = integral_over_cells(stream, "meshpack: history", pack,
                                          OfComponents<State, Function>{function, pack, first});
  return {totals.values, totals.values + totals.size};
}

/// One component of a derived variable, as a criterion's quantity.
template <class Input, class Function>
struct DerivedComponent {
  using State = Input;
  Function function;
  int component;

  MESHPACK_INLINE Real operator()(const State& state) const {
    const auto values = as_vec(function(state));
    Real chosen = values[0];
    MESHPACK_UNROLL
    for (int n = 1; n < values.size; ++n) chosen = n == component ? values[n] : chosen;
    return chosen;
  }
};

}  // namespace meshpack::detail
