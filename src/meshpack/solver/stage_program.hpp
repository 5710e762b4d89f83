#pragma once

#include <map>
#include <vector>

namespace meshpack::detail {

/// A method in the form of Shu and Osher (1988), one row to a stage:
/// u(i + 1) is the sum over k <= i of `values[k]` u(k) + `rates[k]` dt L(u(k)).
struct ShuOsherRow {
  std::map<int, double> values;
  std::map<int, double> rates;
};

/// out = base + the sum of share * (term - base) + weight * dt * L(in), on numbered registers. In
/// this form the shares need not add up after rounding, so totals do not drift.
struct RegisterUpdate {
  static constexpr int most_terms = 3;
  static constexpr int none = -1;

  int in = none;  ///< never `out`, since neighbours read it; with none there is no L
  int base = 0;
  std::map<int, double> terms{};  ///< from register to share
  double weight = 0;
  double time = 0;  ///< of `in`, as a fraction of dt
  int out = 0;
};

/// The updates of one step, which begins and ends in register 0.
struct StageProgram {
  std::vector<RegisterUpdate> updates;
  int registers;
};

/// No rate is ever stored: an earlier one is recovered from the values that it led to. So a stage
/// writes one array, and a register is reused as soon as no later stage reads it.
StageProgram compile_stages(const std::vector<ShuOsherRow>& rows);

}  // namespace meshpack::detail
