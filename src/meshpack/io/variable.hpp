#pragma once

#include <functional>
#include <type_traits>

#include <meshpack/field/fields.hpp>
#include <meshpack/field/loops.hpp>

namespace meshpack {
namespace detail {

/// Where a run of blocks goes on its way to a file: `[block, component, k, j, i]`, without ghosts.
struct Staging {
  Real* values;
  int components;

  MESHPACK_INLINE Real& operator()(const Pack& run, const Cell& cell, int component) const {
    const Index3 n = run.shape().cells;
    const std::size_t array =
        std::size_t{1} * (cell.block - run.first_block()) * components + component;
    return values[array * (n[0] * n[1] * n[2]) +
                  dot(cell.index - run.shape().ghosts, {1, n[0], n[0] * n[1]})];
  }
};

template <class State, class Function>
struct StageDerived {
  Function function;
  Pack run;
  Staging staging;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const auto values = as_vec(function(run.load_or_zero<State::size>(cell)));
    MESHPACK_UNROLL
    for (int n = 0; n < values.size; ++n) staging(run, cell, n) = values[n];
  }
};

}  // namespace detail

/// One dataset of a snapshot: a field, or values that are computed from one as they are written
/// and so need no storage.
class Variable {
 public:
  Variable(const Field& field);

  /// `function(state)`, where State is a Vec of all the field's components, runs on the device and
  /// returns a number or a Vec. `declaration` gives the name and the component names of the result.
  template <class State, class Function>
  static Variable derived(const Field& declaration, const Field& source, const Function& function) {
    constexpr int results = detail::AsVec<std::invoke_result_t<Function, State>>::size;
    return {declaration, results, source, State::size,
            [function](const Stream& stream, const Pack& run, const detail::Staging& staging) {
              for_each_cell(stream, "meshpack: derive a variable", run,
                            detail::StageDerived<State, Function>{function, run, staging});
            }};
  }

  const Field& declaration() const { return declaration_; }
  /// Queues the values of `count` blocks from `first` into device memory.
  void stage(const Stream& stream, Fields& fields, int first, int count, Real* values) const;

 private:
  using Stager = std::function<void(const Stream&, const Pack& run, const detail::Staging&)>;
  Variable(Field declaration, int results, Field source, int inputs, Stager stager);

  Field declaration_;
  Field source_;
  Stager stager_;
};

}  // namespace meshpack
