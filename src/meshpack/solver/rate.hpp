#pragma once

#include <meshpack/field/pack.hpp>
#include <meshpack/solver/stage_program.hpp>

namespace meshpack {

/// Where a kernel puts a field's rate of change. It is no array: `store` makes the stage's whole
/// update of that value at once, so call it exactly once for each value in and on each block.
/// Capture it by value. It does nothing where a sparse field has no storage.
class Rate {
 public:
  /// `registers` has the field's copies one after another, and `out` the one that is written.
  Rate(detail::Internal, Pack registers, Pack out, const detail::RegisterUpdate& update, Real dt);

  /// For N consecutive components of a cell or node.
  template <int N>
  MESHPACK_INLINE void store(const Cell& cell, const Vec<N>& rates, int first = 0) const {
    if constexpr (detail::file_is_checked)
      detail::check_index(out_.records(detail::Internal{}), cell, first + N - 1);
    Real* const out = out_.data(cell.block, first);
    if (!out) return;
    const int offset = dot(cell.index, out_.strides());
    const auto load = [&](int place) {
      const Real* const values = registers_.data(cell.block, place + first) + offset;
      Vec<N> loaded;
      MESHPACK_UNROLL
      for (int n = 0; n < N; ++n) loaded[n] = values[n * stride_];
      return loaded;
    };
    const Vec<N> base = load(base_);
    Vec<N> change = step_ * rates;
    MESHPACK_UNROLL
    for (int term = 0; term < most_terms; ++term) {
      // A CPU's loop vectorises better if it reads the base again, for a share of zero.
      if (detail::device_is_host || term < terms_)
        change += shares_[term] * (load(places_[term]) - base);
    }
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) out[offset + n * stride_] = base[n] + change[n];
  }

  /// For one variable of a cell, face, edge or node.
  MESHPACK_INLINE void store(const Cell& cell, Real rate, int variable = 0) const {
    store(cell, Vec<1>{rate}, variable);
  }

  /// The field that `store` writes. Loop over it, and give it to `flux_divergence`, `for_each_tile`
  /// or `share_fluxes` as the carrier of corrected fluxes.
  MESHPACK_INLINE const Pack& pack() const { return out_; }

 private:
  static constexpr int most_terms = detail::RegisterUpdate::most_terms;

  Pack registers_;
  Pack out_;
  int stride_;
  int base_;
  int terms_ = 0;
  Vec<most_terms, int> places_;
  Vec<most_terms> shares_{};
  Real step_;
};

}  // namespace meshpack
