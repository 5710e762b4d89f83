#include <algorithm>
#include <cmath>
#include <limits>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/elliptic/krylov.hpp>
#include <meshpack/elliptic/multigrid.hpp>
#include <meshpack/elliptic/request.hpp>
#include <meshpack/elliptic/solver.hpp>
#include <meshpack/exchange/exchanger.hpp>

namespace meshpack {

class EllipticSolver::State {
 public:
  State(detail::Exchanger& exchanger, const EllipticEnds& ends)
      : exchanger_(exchanger),
        ends_(detail::mg::domain_ends(exchanger.fields().mesh().spec(), ends)),
        multigrid_(exchanger.network(), ends_) {}

  EllipticResult solve(const Stream& stream, const EllipticEquation& equation,
                       EllipticOptions options) {
    const Kokkos::Profiling::ScopedRegion region("meshpack::elliptic solve");
    Fields& fields = exchanger_.fields();
    detail::mg::check_request(fields, equation, options, static_cast<bool>(boundary_values));
    options.method = detail::mg::chosen_method(fields.mesh().spec(), equation, options.method);
    stream.wait_for(finished_);
    if (multigrid_.follow(stream, fields.mesh())) constants_.reset();
    detail::mg::Level& level = multigrid_.finest();
    Leaves leaves(stream, fields, *equation.u.field, level, memory_);

    const bool has_mass = leaves.check_coefficients(equation.a, equation.b);
    const bool singular =
        !has_mass && std::ranges::count(ends_, detail::mg::Beyond::dirichlet) == 0;
    set_coefficients(stream, leaves, equation);
    const Source source = set_source(stream, leaves, equation, singular, options.method);

    EllipticResult result{.removed_mean = source.mean};
    Real mean_of_u = 0;
    if (source.norm == 0) {
      leaves.load(0, level.u());
      level.fill(stream, level.u());
    } else {
      const Leaves::Residual last =
          iterate(stream, leaves, equation, options, source.norm, result.iterations);
      result.residual = last.norm / source.norm;
      detail::mg::check_outcome(equation, options, result);
      if (singular) mean_of_u = last.integral_of_u / leaves.volume();
    }
    multigrid_.set_ends(stream, boundary_values);
    leaves.store(level.u(), mean_of_u, equation.u, &equation.b);
    exchanger_.validity().forget(*equation.u.field);
    finished_.record(stream);
    return result;
  }

  std::size_t bytes_reserved() const {
    return multigrid_.bytes_reserved() + memory_.reserved_bytes() + work_.size() * sizeof(Real);
  }

  detail::mg::BoundaryLauncher boundary_values;

 private:
  using Leaves = detail::mg::Leaves;

  struct Source {
    Real norm;
    Real mean;
  };

  void set_coefficients(const Stream& stream, const Leaves& leaves,
                        const EllipticEquation& equation) {
    const bool constant = !equation.a.field && !equation.b.field;
    const std::pair constants(equation.a.constant, equation.b.constant);
    if (constant && constants_ == constants) return;
    constants_.reset();
    std::function<void()> set_finest;
    if (!constant || !exchanger_.fields().mesh().spec().uniform())
      set_finest = [&] { leaves.set_coefficients(equation.a, equation.b); };
    multigrid_.set_coefficients(stream, constants.first, constants.second, set_finest);
    if (constant) constants_ = constants;
  }

  Source set_source(const Stream& stream, Leaves& leaves, const EllipticEquation& equation,
                    bool singular, EllipticMethod method) {
    Real* const f = multigrid_.finest().f();
    multigrid_.set_ends(stream, boundary_values);
    detail::mg::Moments moments = leaves.load_source(equation.f, f);
    Source source{};
    // Where the mean is most of f, taking it off leaves a rounding error that is itself a mean.
    const auto share_of_mean = [&] {
      return std::abs(moments.sum) / std::sqrt(leaves.volume()) / moments.norm;
    };
    for (int round = 0;
         singular && round < 3 && share_of_mean() > 16 * std::numeric_limits<Real>::epsilon();
         ++round) {
      source.mean += moments.sum / leaves.volume();
      moments = leaves.add(f, -moments.sum / leaves.volume(), nullptr);
    }
    source.norm = singular && share_of_mean() > 0.5 ? 0 : moments.norm;

    multigrid_.finish_source(stream, boundary_values, method == EllipticMethod::full_multigrid);
    if (boundary_values && !singular) {
      // Dirichlet's values enter over the square of a cell's width. They count as over the
      // domain's.
      const Index3 cells = exchanger_.fields().mesh().spec().cells;
      const auto most_cells = static_cast<Real>(*std::ranges::max_element(cells.values));
      source.norm =
          max(source.norm, leaves.add(f, 0, nullptr).norm / (most_cells * std::sqrt(most_cells)));
    }
    if (!std::isfinite(source.norm))
      detail::mg::refuse_source(equation, static_cast<bool>(boundary_values));
    return source;
  }

  /// Leaves the solution in the finest level's u, with its slots filled.
  Leaves::Residual iterate(const Stream& stream, Leaves& leaves, const EllipticEquation& equation,
                           const EllipticOptions& options, Real source_norm, int& iterations) {
    const detail::mg::Level& level = multigrid_.finest();
    const Real target = options.tolerance * source_norm;
    if (options.method != EllipticMethod::full_multigrid) leaves.load(equation.u, level.u());
    if (detail::mg::is_krylov(options.method))
      return iterate_krylov(stream, leaves, equation, options, target, iterations);
    Leaves::Residual residual{};
    do {
      if (iterations == 0 && options.method == EllipticMethod::full_multigrid) {
        multigrid_.full_cycle(stream, options.sweeps);
      } else {
        multigrid_.v_cycle(stream, level.u(), level.f(), options.sweeps, false);
      }
      residual = leaves.residual(level.u(), level.f(), nullptr);
    } while (++iterations < options.most_iterations && goes_on(residual.norm, target));
    return residual;
  }

  /// A method's own residual drifts from the true one, from which it then starts again.
  Leaves::Residual iterate_krylov(const Stream& stream, Leaves& leaves,
                                  const EllipticEquation& equation, const EllipticOptions& options,
                                  Real target, int& iterations) {
    const detail::mg::Level& level = multigrid_.finest();
    const bool is_cg = options.method == EllipticMethod::cg;
    const int vectors = is_cg ? detail::mg::cg_vectors : detail::mg::bicgstab_vectors;
    const std::size_t size = level.size();
    exchanger_.network().ranks().agree(
        [&] { detail::grow_to(stream, work_, "Krylov vectors", vectors * size); });
    const std::optional<EllipticOperator>& own = equation.own_operator;
    detail::mg::KrylovProblem problem{
        .leaves = leaves,
        .apply =
            [&](const Real* x, Real* to) {
              if (!own) return leaves.apply(x, to);
              leaves.store(x, 0, own->in, nullptr);
              exchanger_.validity().forget(*own->in.field);
              own->apply(stream);
              leaves.load_source(own->out, to);
            },
        .precondition = [&](const Real* r,
                            Real* to) { multigrid_.v_cycle(stream, to, r, options.sweeps, true); },
        .u = level.u()};
    for (int n = 0; n < vectors; ++n) problem.work[n] = work_.data() + n * size;

    const auto true_residual = [&] {
      Real* const r = problem.work[0];
      Leaves::Residual residual = leaves.residual(level.u(), level.f(), r);
      if (!own) return residual;
      problem.apply(level.u(), problem.work[1]);
      leaves.combine(r, nullptr, -1, problem.work[1]);
      residual.norm = leaves.add(r, 1, level.f()).norm;
      return residual;
    };
    Leaves::Residual residual = true_residual();
    while (iterations < options.most_iterations &&
           goes_on(residual.norm, iterations == 0 ? -1 : target)) {
      iterations += (is_cg ? detail::mg::conjugate_gradients : detail::mg::bicgstab)(
          problem, target, options.most_iterations - iterations);
      residual = true_residual();
    }
    return residual;
  }

  static bool goes_on(Real norm, Real target) { return std::isfinite(norm) && norm > target; }

  detail::Exchanger& exchanger_;
  detail::mg::DomainEnds ends_;
  detail::mg::Multigrid multigrid_;
  std::optional<std::pair<Real, Real>> constants_;  // a and b, while the levels have them
  MemoryPool memory_;
  DeviceView<Real*> work_;
  Event finished_;
};

EllipticSolver::EllipticSolver(GhostExchange& ghosts, const EllipticEnds& ends)
    : state_(std::make_unique<State>(ghosts.exchanger(detail::internal), ends)) {}

EllipticSolver::~EllipticSolver() = default;

EllipticResult EllipticSolver::solve(const Stream& stream, const EllipticEquation& equation,
                                     const EllipticOptions& options) {
  return state_->solve(stream, equation, options);
}

std::size_t EllipticSolver::bytes_reserved() const { return state_->bytes_reserved(); }

void EllipticSolver::set_boundary_launcher(detail::mg::BoundaryLauncher launcher) {
  state_->boundary_values = std::move(launcher);
}

}  // namespace meshpack
