#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include <meshpack/fluid/cooling_curve.hpp>

namespace meshpack::fluid::detail {
namespace {

/// By rising temperature.
std::vector<TableRow> read_cooling_rows(const std::filesystem::path& path) {
  std::vector<TableRow> rows = read_table(path, 2);
  if (rows.size() < 2)
    throw InputError(fmt::format("{}: a cooling table needs two rows or more", path.string()));
  const auto refuse = [&](const TableRow& row, const std::string& cause) {
    throw InputError(fmt::format("{}:{}: {}", path.string(), row.line, cause));
  };
  const bool rises = rows.back().values[0] > rows.front().values[0];
  for (std::size_t n = 0; n < rows.size(); ++n) {
    const double temperature = rows[n].values[0];
    if (temperature < -5 || temperature > 15)
      refuse(rows[n], fmt::format("the first column is log10 of T in K, from -5 to 15, not {}",
                                  temperature));
    if (std::abs(rows[n].values[1]) > 100)
      refuse(rows[n], fmt::format("the second column is log10 of Lambda, from -100 to 100, not {}",
                                  rows[n].values[1]));
    if (n > 0 && (rises ? 1 : -1) * (temperature - rows[n - 1].values[0]) <= 0)
      refuse(rows[n], fmt::format("the temperature repeats, or is out of order with line {}",
                                  rows[n - 1].line));
  }
  const auto is_linear = [](const TableRow& row) {
    return row.values[1] > 0 && row.values[1] < 1e-12;
  };
  if (is_linear(rows[rows.size() / 2]) && is_linear(rows.back()))
    refuse(rows[0], "the second column must be log10 of Lambda, not Lambda itself");
  if (!rises) std::reverse(rows.begin(), rows.end());
  return rows;
}

}  // namespace

std::vector<CoolingNode> read_cooling_nodes(const Deck& deck, const Options& options) {
  std::vector<TableRow> rows;
  try {
    rows = read_cooling_rows(options.cooling->table);
  } catch (const InputError& error) {
    deck.reject("cooling/table_filename", error.what());
  }
  // A unit of volume loses n_H^2 Lambda.
  const Units& units = options.given_units;
  const double hydrogen = (1 - units.helium_fraction) * units.density() / Units::hydrogen_mass;
  deck.require("hydro/He_mass_fraction", hydrogen > 0, "leaves no hydrogen to cool by");
  const double log_unit = std::log((options.gamma - 1) * options.cooling->lambda_unit) +
                          2 * std::log(hydrogen) + std::log(units.time / units.pressure());
  const Real floor = options.floors.pressure_per_density;
  const double least =
      floor > 0 ? std::log(double{floor}) : -std::numeric_limits<double>::infinity();

  std::vector<CoolingNode> nodes;
  for (std::size_t n = 0; n + 1 < rows.size(); ++n) {
    const std::vector<double>& low = rows[n].values;
    const std::vector<double>& high = rows[n + 1].values;
    const double start = std::numbers::ln10 * low[0] - std::log(units.temperature());
    const double end = start + std::numbers::ln10 * (high[0] - low[0]);
    if (end <= least && n + 2 < rows.size()) continue;
    const double slope = (high[1] - low[1]) / (high[0] - low[0]) - 1;
    const double log_heat = std::max(start, least);
    const double log_pace =
        log_unit + std::numbers::ln10 * low[1] - start + slope * (log_heat - start);
    nodes.push_back(
        {static_cast<Real>(log_heat), static_cast<Real>(log_pace), static_cast<Real>(slope)});
  }
  return nodes;
}

CoolingCurve::CoolingCurve(const std::vector<CoolingNode>& nodes)
    : nodes_("cooling curve", nodes.size()),
      last_(static_cast<int>(nodes.size()) - 1),
      least_(nodes.front().log_heat),
      pieces_per_log_(last_ > 0 ? last_ / (nodes.back().log_heat - least_) : 0) {
  Kokkos::deep_copy(
      nodes_, Kokkos::View<const CoolingNode*, Kokkos::HostSpace>(nodes.data(), nodes.size()));
}

}  // namespace meshpack::fluid::detail
