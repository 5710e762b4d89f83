#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/solver/stage_program.hpp>

namespace meshpack::detail {
namespace {

/// A sum of values, where 0 is the step's input and n + 1 the output of update n.
using Combination = std::map<int, double>;

void add_multiple(Combination& sum, double factor, const Combination& more) {
  for (const auto& [value, share] : more) sum[value] += factor * share;
}

/// Appends updates whose members still number values, and returns the value of the last.
int append_update(std::vector<RegisterUpdate>& updates, Combination sum, RegisterUpdate update) {
  std::erase_if(sum, [](const auto& term) { return std::abs(term.second) < 1e-12; });
  update.base = sum.extract(sum.begin()).key();
  while (std::ssize(sum) > RegisterUpdate::most_terms) {
    RegisterUpdate part{.base = update.base};
    while (std::ssize(part.terms) < RegisterUpdate::most_terms)
      part.terms.insert(sum.extract(sum.begin()));
    updates.push_back(part);
    sum[static_cast<int>(updates.size())] = 1;
  }
  update.terms = std::move(sum);
  updates.push_back(std::move(update));
  return static_cast<int>(updates.size());
}

/// The time of each stage, and last that of the result.
std::vector<double> stage_times(const std::vector<ShuOsherRow>& rows) {
  constexpr double typing = 1e-6;
  std::vector<double> times{0};
  for (const ShuOsherRow& row : rows) {
    double time = 0;
    double total = 0;
    for (const auto& [k, share] : row.values) {
      time += share * times[k];
      total += share;
    }
    for (const auto& [k, weight] : row.rates) time += weight;
    if (!(std::abs(total - 1) < typing)) {
      throw Error(fmt::format("row {} of a Runge-Kutta method's alpha adds up to {}, not to 1",
                              times.size(), total));
    }
    times.push_back(time);
  }
  if (std::abs(times.back() - 1) < typing) return times;
  throw Error(
      fmt::format("a Runge-Kutta method's weights take it {} steps ahead, not 1", times.back()));
}

std::vector<RegisterUpdate> updates_of_values(const std::vector<ShuOsherRow>& rows) {
  const std::vector<double> times = stage_times(rows);
  std::vector<double> later_weight(rows.size());  // the largest that a later row gives each rate
  for (int i = 0; i < std::ssize(rows); ++i) {
    for (const auto& [k, weight] : rows[i].rates) {
      if (k < i) later_weight[k] = std::max(later_weight[k], std::abs(weight));
    }
  }

  std::vector<RegisterUpdate> updates;
  std::vector<int> values{0};
  std::vector<Combination> rates(rows.size());  // times dt
  for (int i = 0; i < std::ssize(rows); ++i) {
    Combination sum;
    for (const auto& [k, share] : rows[i].values) sum[values[k]] += share;
    for (const auto& [k, weight] : rows[i].rates) add_multiple(sum, weight, rates[k]);
    const double weight = rows[i].rates.contains(i) ? rows[i].rates.at(i) : 0;
    const int in = values[i];
    if (std::abs(weight) < 0.01 * later_weight[i]) {  // to divide by it would magnify rounding
      const int euler =
          append_update(updates, {{in, 1}}, {.in = in, .weight = 1, .time = times[i]});
      rates[i] = {{euler, 1}, {in, -1}};
      add_multiple(sum, weight, rates[i]);
      values.push_back(append_update(updates, sum, {}));
    } else if (weight == 0) {
      values.push_back(append_update(updates, sum, {}));
    } else {
      values.push_back(append_update(updates, sum, {.in = in, .weight = weight, .time = times[i]}));
      rates[i] = {{values.back(), 1 / weight}};
      add_multiple(rates[i], -1 / weight, sum);
    }
  }
  return updates;
}

}  // namespace

StageProgram compile_stages(const std::vector<ShuOsherRow>& rows) {
  std::vector<RegisterUpdate> updates = updates_of_values(rows);
  const int count = static_cast<int>(updates.size());
  std::vector<int> last_use(count + 1);
  for (int n = 0; n < count; ++n) {
    last_use[updates[n].base] = n;
    for (const auto& [value, share] : updates[n].terms) last_use[value] = n;
    if (updates[n].in != RegisterUpdate::none) last_use[updates[n].in] = n + 1;
  }

  std::vector<int> held{0};     // by each register
  std::vector<int> holders{0};  // of each value
  for (int n = 0; n < count; ++n) {
    RegisterUpdate& update = updates[n];
    const auto free = std::ranges::find_if(held, [&](int value) { return last_use[value] <= n; });
    update.out = static_cast<int>(free - held.begin());
    (free == held.end() ? held.emplace_back() : *free) = n + 1;
    holders.push_back(update.out);
    if (update.in != RegisterUpdate::none) update.in = holders[update.in];
    update.base = holders[update.base];
    for (const auto& [value, share] : std::exchange(update.terms, {}))
      update.terms[holders[value]] = share;
  }
  if (holders.back() != 0) updates.push_back({.base = holders.back()});
  return {std::move(updates), static_cast<int>(held.size())};
}

}  // namespace meshpack::detail
