#include <cmath>
#include <set>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/analysis/bin_sums.hpp>
#include <meshpack/analysis/kinds.hpp>
#include <meshpack/exec/host_memory.hpp>

namespace meshpack {
namespace detail {

Demand checked_demand(const Analysis& analysis, const MeshSpec& spec) {
  Demand demand = std::visit([&](const auto& kind) { return demand_of(kind, spec); }, analysis);
  if (demand.inputs.empty()) throw InputError("there is no variable to reduce");
  std::set<std::string> taken{"edges_1", "edges_2"};
  if (std::holds_alternative<Profile>(analysis)) taken.insert("weight");
  for (const OneComponent& result : demand.results) {
    if (!taken.insert(result.name()).second)
      throw InputError(fmt::format("two results would be named '{}'", result.name()));
  }
  return demand;
}

void check_room(const Demand& demand, int sharers, double bytes) {
  constexpr double gibibyte = 1 << 30;
  const double needed = demand.sums * bytes_of_a_sum * sharers;
  if (needed > bytes) {
    throw InputError(fmt::format("{} need {:.3g} GiB of memory, where {:.3g} GiB are left",
                                 demand.size, needed / gibibyte, bytes / gibibyte));
  }
  if (demand.sums > most_sums) {
    throw InputError(fmt::format("{} take {:.3g} sums, and the most is {:.3g}", demand.size,
                                 demand.sums, most_sums));
  }
}

std::vector<double> even_edges(double lower, double upper, int count) {
  std::vector<double> edges(count + 1);
  for (int n = 0; n <= count; ++n) edges[n] = std::lerp(lower, upper, 1.0 * n / count);
  return edges;
}

}  // namespace detail

Reduced analyze(const Stream& stream, Fields& fields, const Analysis& analysis) {
  MemoryPool memory;
  return analyze(stream, memory, fields, analysis);
}

Reduced analyze(const Stream& stream, MemoryPool& memory, Fields& fields,
                const Analysis& analysis) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: analyze");
  const Mesh& mesh = fields.mesh();
  std::unique_ptr<detail::CellRows> rows;
  mesh.communicator().agree([&] {
    const detail::Demand demand = detail::checked_demand(analysis, mesh.spec());
    static const std::size_t bytes =
        min(detail::device_memory_bytes(), detail::host_memory_bytes());
    detail::check_room(demand, 1, static_cast<double>(bytes));
    rows = std::make_unique<detail::CellRows>(stream, memory, fields, demand.inputs);
  });
  Reduced reduced =
      std::visit([&](const auto& kind) { return detail::reduce_to(kind, *rows); }, analysis);
  reduced.coordinates = mesh.spec().coordinates;
  return reduced;
}

}  // namespace meshpack
