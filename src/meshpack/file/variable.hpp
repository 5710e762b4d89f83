#pragma once

#include <functional>
#include <type_traits>

#include <meshpack/field/fields.hpp>
#include <meshpack/field/loops.hpp>

namespace meshpack {
namespace detail {

/// Where some blocks go on their way to a file: `[block, component, k, j, i]`, without ghosts.
struct FileRows {
  Real* values;
  int components;
  Index3 extent;
  const int* chosen = nullptr;  ///< if set, the loop's blocks are only places in this list

  /// The cell whose values go to the place of the loop's cell.
  MESHPACK_INLINE Cell source(const Cell& cell) const {
    return {chosen ? chosen[cell.block] : cell.block, cell.index};
  }
  MESHPACK_INLINE Real& operator()(const Pack& pack, const Cell& cell, int component) const {
    const Index3 n = extent;
    const std::size_t array =
        std::size_t{1} * (cell.block - pack.first_block()) * components + component;
    return values[array * (n[0] * n[1] * n[2]) +
                  dot(cell.index - pack.shape().ghosts, {1, n[0], n[0] * n[1]})];
  }
};

/// Turns a function of a cell's state into one of the cell.
template <class State, class Function>
struct OfState {
  Function function;

  MESHPACK_INLINE AsVec<std::invoke_result_t<Function, State>> operator()(const Pack& source,
                                                                          const Cell& cell) const {
    return as_vec(function(source.load_or_zero<State::size>(cell)));
  }
};

/// Zero on blocks without storage, where a function of the pack would have nothing to read.
template <class Function>
struct WhereAllocated {
  using Result = AsVec<std::invoke_result_t<Function, Pack, Cell>>;
  Function function;

  MESHPACK_INLINE Result operator()(const Pack& source, const Cell& cell) const {
    return source.allocated(cell.block) ? as_vec(function(source, cell)) : Result{};
  }
};

template <class Function>
struct DeriveRows {
  Function function;
  Pack pack;
  FileRows rows;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const auto values = function(pack, rows.source(cell));
    MESHPACK_UNROLL
    for (int n = 0; n < values.size; ++n) rows(pack, cell, n) = values[n];
  }
};

}  // namespace detail

/// One dataset of a snapshot: a field, or values that are computed from one as they are written
/// and so need no storage.
class Variable {
 public:
  Variable(const Field& field);

  /// `function(state)`, where State is a Vec of the field's components, runs on the device and
  /// returns a number or a Vec. `declaration` gives the name and the component names of the result.
  /// It may end with one more component for each of the field's scalars, which gets its fraction.
  template <class State, class Function>
  static Variable derived(const Field& declaration, const Field& source, const Function& function) {
    check_source(declaration, source, State::size);
    return of_cells(declaration, source, detail::OfState<State, Function>{function});
  }

  /// The same for `function(pack, cell)`, which reads the source's pack; fill its ghost cells
  /// first if it reads those. Where a sparse source has no storage, the result is zero.
  template <std::invocable<const Pack&, const Cell&> Function>
  static Variable computed(const Field& declaration, const Field& source,
                           const Function& function) {
    return of_cells(declaration, source, detail::WhereAllocated<Function>{function});
  }

  const Field& declaration() const { return declaration_; }
  /// The shape of one component on one block: its cells, and one more on each active axis if it is
  /// staggered. Where a component has no element, it holds zero.
  Index3 extent(detail::Internal, const BlockShape& shape) const;
  /// Queues the values of `count` blocks from `first` into device memory. With `chosen`, a list of
  /// distinct blocks on the device, those two count its entries.
  void to_rows(detail::Internal, const Stream& stream, Fields& fields, int first, int count,
               Real* values, const int* chosen = nullptr) const;
  /// The inverse, for a field. Blocks without storage are skipped.
  void from_rows(detail::Internal, const Stream& stream, Fields& fields, int first, int count,
                 const Real* values) const;

 private:
  using RowWriter = std::function<void(const Stream&, const Pack& pack, const detail::FileRows&)>;
  Variable(Field declaration, int results, Field source, RowWriter write_rows);
  static void check_source(const Field& declaration, const Field& source, int inputs);

  template <class Function>
  static Variable of_cells(const Field& declaration, const Field& source,
                           const Function& function) {
    return {declaration, std::invoke_result_t<Function, Pack, Cell>::size, source,
            [function](const Stream& stream, const Pack& pack, const detail::FileRows& rows) {
              for_each_cell(stream, "meshpack: derive a variable", pack,
                            detail::DeriveRows<Function>{function, pack, rows});
            }};
  }

  Field declaration_;
  Field source_;
  int fractions_ = 0;
  RowWriter write_rows_;
};

}  // namespace meshpack
