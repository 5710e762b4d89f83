#pragma once

#include <string>
#include <vector>

#include <meshpack/core/internal.hpp>
#include <meshpack/solver/stage_program.hpp>

namespace meshpack {

/// An explicit Runge-Kutta method, for a MethodOfLines. Whichever form its table has, it is run
/// with as few copies of the state as its recurrence allows. A table that is not explicit, or does
/// not add up to one step, throws an Error. The name is what a deck's `integrator` calls it.
class RungeKutta {
 public:
  /// Rows may end before their zeros.
  using Table = std::vector<std::vector<double>>;

  /// One of `names()`; see docs/own-schemes.md.
  static RungeKutta named(const std::string& name);
  static std::vector<std::string> names();

  /// From Butcher's matrix, whose first row is empty, and weights.
  static RungeKutta butcher(std::string name, const Table& a, const std::vector<double>& b);
  /// u(i + 1) is the sum over k <= i of `alpha[i][k]` u(k) + `beta[i][k]` dt L(u(k)).
  static RungeKutta shu_osher(std::string name, const Table& alpha, const Table& beta);
  /// From Williamson's form: du = `a[i]` du + dt L(u), and then u += `b[i]` du.
  static RungeKutta low_storage(std::string name, const std::vector<double>& a,
                                const std::vector<double>& b);
  /// For parabolic terms: the second-order Runge-Kutta-Legendre method with the least odd count of
  /// stages that is stable at `ratio` times the longest Euler step. The limit is 250,000.
  static RungeKutta rkl2(double ratio);

  const std::string& name() const { return name_; }
  /// How often a step evaluates the right-hand side.
  int stages() const;
  /// How many copies of the state it needs, the state among them.
  int registers() const { return program_.registers; }

  const detail::StageProgram& program(detail::Internal) const { return program_; }

 private:
  RungeKutta(std::string name, const std::vector<detail::ShuOsherRow>& rows);

  std::string name_;
  detail::StageProgram program_;
};

}  // namespace meshpack
