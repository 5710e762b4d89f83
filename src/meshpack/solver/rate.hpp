#pragma once

#include <concepts>
#include <string>
#include <type_traits>

#include <meshpack/exchange/sweep.hpp>
#include <meshpack/field/loops.hpp>
#include <meshpack/solver/stage_program.hpp>

namespace meshpack {
namespace detail {

/// A RegisterUpdate for the device, with the first variables of its registers in one pack.
struct RegisterMix {
  static constexpr int most_terms = RegisterUpdate::most_terms;

  Pack registers;
  int stride;  ///< between components
  int base;
  /// A spare term reads the base again, for a share of zero: with no branch, loads overlap.
  Vec<most_terms, int> terms;
  Vec<most_terms> shares;
  bool has_terms;
  int out;
  Real step;

  MESHPACK_INLINE bool allocated(int block) const { return registers.allocated(block, out); }

  /// Updates N components from `first` on.
  template <int N>
  MESHPACK_INLINE void advance(const Cell& cell, const Vec<N>& rates, int first) const {
    const auto place = [&](int variable) {
      return registers.data(cell.block, variable + first) + dot(cell.index, registers.strides());
    };
    const Vec<N> from = load_state<Vec<N>>(place(base), stride);
    Vec<N> change = step * rates;
    if (device_is_host || has_terms) {
      MESHPACK_UNROLL
      for (int term = 0; term < most_terms; ++term)
        change += shares[term] * (load_state<Vec<N>>(place(terms[term]), stride) - from);
    }
    store_state(place(out), stride, from + change);
  }
};

template <class Function>
struct StoreCellRates {
  PackWork work;
  RegisterMix mix;
  Function function;

  MESHPACK_FLATTEN KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int block = work.block(team.league_rank());
    if (!mix.allocated(block)) return;
    for_cells_of<Iterations::independent>(
        team, block, work.piece(team.league_rank()),
        [&](const Cell& cell) { mix.advance(cell, as_vec(function(cell)), 0); });
  }
};

template <class Function>
struct StoreElementRate {
  RegisterMix mix;
  Function function;

  MESHPACK_INLINE void operator()(const Cell& cell, int variable) const {
    if (mix.allocated(cell.block)) mix.advance(cell, Vec<1>{function(cell, variable)}, variable);
  }
};

}  // namespace detail

/// Where a field's rate of change goes. It is no array: storing a rate makes the stage's whole
/// update of that value at once. It does nothing where a sparse field has no storage.
class Rate {
 public:
  /// `registers` has the field's copies one after another, and `out` the one that is written.
  Rate(detail::Internal, Pack registers, Pack out, const detail::RegisterUpdate& update, Real dt);

  /// Queues one kernel that stores `rate(cell)` in each cell: a number, or a Vec of all components.
  template <std::invocable<Cell> Function>
  void store_all(const Stream& stream, const std::string& label, const Function& rate) const {
    constexpr int components = detail::AsVec<std::invoke_result_t<Function, Cell>>::size;
    check_cell_rates(components);
    const detail::PackWork work(out_, out_.shape().interior(), detail::device_is_host ? 8192 : 512);
    if (work.teams() == 0) return;
    // A few components wait for memory, and want many threads; many want registers.
    constexpr int resident = components <= 2 ? 4 : components <= 8 ? 2 : 1;
    Kokkos::parallel_for(label,
                         detail::teams<detail::PackWork::threads, resident>(stream, work.teams()),
                         detail::StoreCellRates<Function>{work, mix_, rate});
  }

  /// The same with `rate(cell, variable)`, for each variable's cells, faces, edges or nodes.
  template <std::invocable<Cell, int> Function>
  void store_all(const Stream& stream, const std::string& label, const Function& rate) const {
    for_each_element(stream, label, out_, detail::StoreElementRate<Function>{mix_, rate});
  }

  /// For a kernel of your own, which captures the Rate by value: stores N consecutive components of
  /// a cell or node. Each value in and on each block must get exactly one store.
  template <int N>
  MESHPACK_INLINE void store(const Cell& cell, const Vec<N>& rates, int first = 0) const {
    if constexpr (detail::file_is_checked) {
      if (const auto* const records = out_.records(detail::Internal{}))
        detail::check_index(records, cell, first + N - 1);
    }
    if (mix_.allocated(cell.block)) mix_.advance(cell, rates, first);
  }

  /// The same for one variable of a cell, face, edge or node.
  MESHPACK_INLINE void store(const Cell& cell, Real rate, int variable = 0) const {
    store(cell, Vec<1>{rate}, variable);
  }

  /// A hint that so many of a cell's components, from the first, will soon be stored.
  MESHPACK_INLINE void expect(const Cell& cell, int components) const {
    const Real* const base =
        mix_.registers.data(cell.block, mix_.base) + dot(cell.index, out_.strides());
    for (int n = 0; n < components; ++n) detail::prefetch(base + n * mix_.stride);
  }

  /// The field that is written. Loop over it, and give it to `flux_divergence`, `for_each_tile` or
  /// `share_fluxes` as the carrier of corrected fluxes.
  MESHPACK_INLINE const Pack& pack() const { return out_; }

 private:
  void check_cell_rates(int components) const;

  detail::RegisterMix mix_;
  Pack out_;
};

}  // namespace meshpack
