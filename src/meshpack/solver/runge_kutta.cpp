#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/solver/runge_kutta.hpp>

namespace meshpack {
namespace {

/// The entries of a row that are not zero. It may use the first `known` stages.
std::map<int, double> entries_of(const std::string& method, const std::vector<double>& row,
                                 std::size_t known) {
  std::map<int, double> entries;
  for (std::size_t k = 0; k < row.size(); ++k) {
    if (row[k] == 0) continue;
    if (k >= known || !std::isfinite(row[k])) {
      throw Error(fmt::format("the Runge-Kutta method '{}' {}", method,
                              k >= known ? "is not explicit" : "has an entry that is not finite"));
    }
    entries[static_cast<int>(k)] = row[k];
  }
  return entries;
}

void check_lengths(const std::string& method, std::size_t first, std::size_t second) {
  if (first == second && first > 0) return;
  throw Error(fmt::format("the two tables of the Runge-Kutta method '{}' have {} and {} stages",
                          method, first, second));
}

const std::vector<RungeKutta>& built_in_methods() {
  static const std::vector methods{
      RungeKutta::butcher("rk1", {{}}, {1}), RungeKutta::butcher("rk2", {{}, {1}}, {0.5, 0.5}),
      RungeKutta::butcher("vl2", {{}, {0.5}}, {0, 1}),
      RungeKutta::butcher("rk3", {{}, {1}, {0.25, 0.25}}, {1.0 / 6, 1.0 / 6, 2.0 / 3}),
      RungeKutta::butcher("rk4", {{}, {0.5}, {0, 0.5}, {0, 0, 1}},
                          {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}),
      // Spiteri and Ruuth (2002)
      RungeKutta::shu_osher("ssprk5_4",
                            {{1},
                             {0.444370493651235, 0.555629506348765},
                             {0.620101851488403, 0, 0.379898148511597},
                             {0.178079954393132, 0, 0, 0.821920045606868},
                             {0, 0, 0.517231671970585, 0.096059710526147, 0.386708617503268}},
                            {{0.391752226571890},
                             {0, 0.368410593050371},
                             {0, 0, 0.251891774271694},
                             {0, 0, 0, 0.544974750228521},
                             {0, 0, 0, 0.063692468666290, 0.226007483236906}}),
      // Carpenter and Kennedy (1994)
      RungeKutta::low_storage("lsrk5_4",
                              {0, -567301805773.0 / 1357537059087, -2404267990393.0 / 2016746695238,
                               -3550918686646.0 / 2091501179385, -1275806237668.0 / 842570457699},
                              {1432997174477.0 / 9575080441755, 5161836677717.0 / 13612068292357,
                               1720146321549.0 / 2090206949498, 3134564353537.0 / 4481467310338,
                               2277821191437.0 / 14882151754819})};
  return methods;
}

}  // namespace

RungeKutta::RungeKutta(std::string name, const std::vector<detail::ShuOsherRow>& rows)
    : name_(std::move(name)), program_(detail::compile_stages(rows)) {}

RungeKutta RungeKutta::named(const std::string& name) {
  std::string known;
  for (const RungeKutta& method : built_in_methods()) {
    if (method.name() == name) return method;
    known += (known.empty() ? "" : ", ") + method.name();
  }
  throw Error(fmt::format("no Runge-Kutta method is named '{}'; there are {}", name, known));
}

std::vector<std::string> RungeKutta::names() {
  std::vector<std::string> all(built_in_methods().size());
  std::ranges::transform(built_in_methods(), all.begin(), &RungeKutta::name);
  return all;
}

RungeKutta RungeKutta::butcher(std::string name, const Table& a, const std::vector<double>& b) {
  check_lengths(name, a.size(), b.size());
  entries_of(name, a.front(), 0);
  Table beta(a.begin() + 1, a.end());
  beta.push_back(b);
  return shu_osher(std::move(name), Table(b.size(), {1}), beta);
}

RungeKutta RungeKutta::shu_osher(std::string name, const Table& alpha, const Table& beta) {
  check_lengths(name, alpha.size(), beta.size());
  std::vector<detail::ShuOsherRow> rows(alpha.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = {entries_of(name, alpha[i], i + 1), entries_of(name, beta[i], i + 1)};
  return {std::move(name), rows};
}

RungeKutta RungeKutta::low_storage(std::string name, const std::vector<double>& a,
                                   const std::vector<double>& b) {
  check_lengths(name, a.size(), b.size());
  Table beta;
  std::vector<double> change;  // du and u, as weights of the rates
  std::vector<double> state;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (double& weight : change) weight *= a[i];
    change.push_back(1);
    state.push_back(0);
    for (std::size_t k = 0; k <= i; ++k) state[k] += b[i] * change[k];
    beta.push_back(state);
  }
  return shu_osher(std::move(name), Table(b.size(), {1}), beta);
}

// Meyer, Balsara and Aslam (2014).
RungeKutta RungeKutta::rkl2(double ratio) {
  if (!(ratio >= 0 && ratio <= 250'000))
    throw Error(fmt::format("RKL2 takes from 0 to 250000 Euler steps at once, not {}", ratio));
  const int least = static_cast<int>(std::ceil((std::sqrt(9 + 16 * ratio) - 1) / 2));
  const int stages = std::max(3, least | 1);
  const double w = 4.0 / (stages * stages + stages - 2);
  const auto b = [](double j) { return j < 2 ? 1.0 / 3 : (j * j + j - 2) / (2 * j * (j + 1)); };
  std::vector<detail::ShuOsherRow> rows{{{{0, 1}}, {{0, b(1) * w}}}};
  for (int j = 2; j <= stages; ++j) {
    const double mu = (2.0 * j - 1) / j * b(j) / b(j - 1);
    const double nu = -(j - 1.0) / j * b(j) / b(j - 2);
    detail::ShuOsherRow row{{{0, 1 - mu - nu}, {j - 1, mu}},
                            {{0, -(1 - b(j - 1)) * mu * w}, {j - 1, mu * w}}};
    row.values[j - 2] += nu;
    rows.push_back(row);
  }
  return {"rkl2", rows};
}

int RungeKutta::stages() const {
  return static_cast<int>(std::ranges::count_if(program_.updates, [](const auto& update) {
    return update.in != detail::RegisterUpdate::none;
  }));
}

}  // namespace meshpack
