#pragma once

// One small system of ordinary differential equations, solved by one thread in its own registers
// and stack. Kokkos Kernels' BDFSolve is of no use for this; docs/stiff.md says why.
#include <concepts>

#include <KokkosBatched_LU_Decl.hpp>
#include <KokkosBatched_Trsv_Decl.hpp>
#include <KokkosODE_RungeKutta.hpp>

#include <meshpack/core/spaces.hpp>
#include <meshpack/core/vec.hpp>
#include <meshpack/stiff/options.hpp>

namespace meshpack {

/// dy/dt = rate(y). The members run on the device.
///
///     using State = Vec<N>;
///     State rate(State y) const;
///     Vec<N, State> jacobian(State y) const;  // optional: [i][j] is d rate[i] / d y[j]
///
/// `rate` is also tried on unphysical states. It may return NaN there, which shortens the substep.
template <class System>
concept StiffSystem = detail::is_real_vec<typename System::State> &&
                      requires(const System& system, const typename System::State& y) {
                        { system.rate(y) } -> std::same_as<typename System::State>;
                      };

namespace detail {

template <class System>
concept HasJacobian =
    requires(const System& system, typename System::State y) { system.jacobian(y); };

/// Of a thread's own variables, on the host or the device.
template <class DataType>
using LocalView =
    Kokkos::View<DataType, Kokkos::LayoutRight, Kokkos::AnonymousSpace, Kokkos::MemoryUnmanaged>;

template <int N>
MESHPACK_INLINE bool all_finite(const Vec<N>& values) {
  bool finite = true;
  for (int n = 0; n < N; ++n) finite = finite && Kokkos::isfinite(values[n]);
  return finite;
}

/// The end of a substep, and an estimate of its error.
template <int N>
struct Substep {
  Vec<N> end;
  Vec<N> error;

  /// The largest error over its tolerance; infinite if anything is not finite.
  MESHPACK_INLINE Real excess(const Vec<N>& start, const StiffOptions& options) const {
    if (!all_finite(end) || !all_finite(error)) return INFINITY;
    Real largest = 0;
    for (int n = 0; n < N; ++n) {
      const Real size = max(Kokkos::abs(start[n]), Kokkos::abs(end[n]));
      const Real tolerance = options.absolute_tolerance + options.relative_tolerance * size;
      largest = max(largest, Kokkos::abs(error[n]) / tolerance);
    }
    return largest;
  }
};

/// A system as KokkosODE takes it.
template <class System>
struct KokkosOde {
  const System& system;
  int neqs = System::State::size;

  template <class In, class Out>
  MESHPACK_INLINE void evaluate_function(double, double, const In& y, const Out& rate) const {
    typename System::State values;
    for (int n = 0; n < values.size; ++n) values[n] = y(n);
    values = system.rate(values);
    for (int n = 0; n < values.size; ++n) rate(n) = values[n];
  }
};

/// One explicit step of fifth order (Cash and Karp 1990). The error is judged by the caller, as
/// KokkosODE's own control accepts NaN.
template <class System, int N>
MESHPACK_INLINE Substep<N> explicit_substep(const System& system, const Vec<N>& y, Real dt) {
  namespace ode = KokkosODE::Experimental;
  using Method = ode::RungeKutta<ode::RK_type::RKCK>;
  using Table = typename Method::table_type;
  using Vector = LocalView<double[N]>;  // KokkosODE takes no other type
  double start[N];
  for (int n = 0; n < N; ++n) start[n] = y[n];
  double end[N] = {};
  double slopes[Table::nstages * N] = {};
  double stage[N] = {};
  int steps = 0;
  Method::Solve(KokkosOde<System>{system}, ode::ODE_params(1), 0.0, double{dt}, Vector(start),
                Vector(end), Vector(stage), LocalView<double[Table::nstages][N]>(slopes), &steps);
  const Table table;
  Substep<N> substep{};
  for (int n = 0; n < N; ++n) {
    substep.end[n] = end[n];
    for (int s = 0; s < Table::nstages; ++s)
      substep.error[n] += dt * table.e[s] * slopes[s * N + n];
  }
  return substep;
}

/// I - c J, factorised. It is not pivoted: a zero pivot gives NaN, and so a shorter substep, whose
/// matrix is nearer to I.
template <int N>
class ImplicitMatrix {
 public:
  template <class System>
  MESHPACK_INLINE ImplicitMatrix(const System& system, const Vec<N>& y, const Vec<N>& rate, Real c,
                                 const StiffOptions& options) {
    if constexpr (HasJacobian<System>) {
      const Vec<N, Vec<N>> jacobian = system.jacobian(y);
      for (int j = 0; j < N; ++j) {
        for (int i = 0; i < N; ++i) entries_[i * N + j] = (i == j) - c * jacobian[i][j];
      }
    } else {
      constexpr Real root_of_rounding = MESHPACK_SINGLE_PRECISION ? 0x1p-12 : 0x1p-26;
      const Real least_size = options.absolute_tolerance / options.relative_tolerance;
      for (int j = 0; j < N; ++j) {
        Vec<N> perturbed = y;
        perturbed[j] += root_of_rounding * max(Kokkos::abs(y[j]), least_size);
        const Vec<N> column = c / (perturbed[j] - y[j]) * (system.rate(perturbed) - rate);
        for (int i = 0; i < N; ++i) entries_[i * N + j] = (i == j) - column[i];
      }
    }
    KokkosBatched::SerialLU<KokkosBatched::Algo::LU::Unblocked>::invoke(Matrix(entries_));
  }

  MESHPACK_INLINE Vec<N> solve(Vec<N> values) {
    using namespace KokkosBatched;
    const Matrix factors(entries_);
    const LocalView<Real[N]> x(values.values);
    SerialTrsv<Uplo::Lower, Trans::NoTranspose, Diag::Unit, Algo::Trsv::Unblocked>::invoke(
        Real{1}, factors, x);
    SerialTrsv<Uplo::Upper, Trans::NoTranspose, Diag::NonUnit, Algo::Trsv::Unblocked>::invoke(
        Real{1}, factors, x);
    return values;
  }

 private:
  using Matrix = LocalView<Real[N][N]>;
  Real entries_[N * N];
};

/// One step of Hairer and Wanner's RODAS, an L-stable Rosenbrock method of fourth order that needs
/// no iteration. The cheaper RODAS3 will not do: its error estimate vanishes for dy/dt = -y * y.
template <class System, int N>
MESHPACK_INLINE Substep<N> implicit_substep(const System& system, const Vec<N>& y,
                                            const Vec<N>& rate, Real dt,
                                            const StiffOptions& options) {
  constexpr int stages = 6;
  constexpr Real gamma = 0.25;
  // What the earlier increments add to a stage's state, and to its right-hand side.
  constexpr Real to_state[stages][stages - 1] = {
      {},
      {1.544},
      {0.9466785280815826, 0.2557011698983284},
      {3.314825187068521, 2.896124015972201, 0.9986419139977817},
      {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950},
      {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950, 1}};
  constexpr Real to_side[stages][stages - 1] = {
      {},
      {-5.6688},
      {-2.430093356833875, -0.2063599157091915},
      {-0.1073529058151375, -9.594562251023355, -20.47028614809616},
      {7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160},
      {8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136,
       -6.058818238834054}};

  ImplicitMatrix<N> matrix(system, y, rate, gamma * dt, options);
  Vec<N> increments[stages] = {};
  Vec<N> state = y;
  for (int stage = 0; stage < stages; ++stage) {
    Vec<N> change{};
    Vec<N> carried{};
    for (int earlier = 0; earlier < stage; ++earlier) {
      change += to_state[stage][earlier] * increments[earlier];
      carried += to_side[stage][earlier] * increments[earlier];
    }
    state = y + change;
    increments[stage] =
        matrix.solve(gamma * (dt * (stage == 0 ? rate : system.rate(state)) + carried));
  }
  return {state + increments[stages - 1], increments[stages - 1]};
}

}  // namespace detail

/// Advances `y` by `dt`, on the host or in a kernel. One explicit step serves if it is accurate
/// enough; otherwise implicit substeps adapt their length. If that fails, `y` stays as it was.
template <StiffSystem System>
KOKKOS_FUNCTION StiffStatus integrate_stiff(const System& system, typename System::State& y,
                                            Real dt, const StiffOptions& options = {}) {
  static_assert(
      detail::HasJacobian<System> || !requires { &System::jacobian; },
      "write `Vec<N, State> jacobian(State) const`");
  auto substep = detail::explicit_substep(system, y, dt);
  if (substep.excess(y, options) <= 1) {
    y = substep.end;
    return StiffStatus::converged;
  }

  auto now = y;
  Real elapsed = 0;
  Real length = dt;
  Real most_growth = 6;
  for (int count = 0; count < options.most_substeps; ++count) {
    const auto rate = system.rate(now);
    if (!detail::all_finite(now) || !detail::all_finite(rate)) return StiffStatus::not_finite;
    const bool last = length >= dt - elapsed;
    if (last) length = dt - elapsed;
    if (!last && elapsed + length == elapsed) return StiffStatus::substep_collapsed;

    substep = detail::implicit_substep(system, now, rate, length, options);
    const Real excess = substep.excess(now, options);
    if (excess <= 1 && last) {
      y = substep.end;
      return StiffStatus::converged;
    }
    if (excess <= 1) {
      now = substep.end;
      elapsed += length;
    }
    length *= min(max(0.9 / Kokkos::sqrt(Kokkos::sqrt(excess)), 0.1), most_growth);
    most_growth = excess <= 1 ? 6 : 1;
  }
  return StiffStatus::too_many_substeps;
}

}  // namespace meshpack
