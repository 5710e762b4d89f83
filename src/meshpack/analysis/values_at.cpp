// Each point goes to the rank that owns its block, and its values come back the same way. Points
// and values start and end on the host, so they need no Transport.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/analysis/interpolation.hpp>
#include <meshpack/analysis/values_at.hpp>
#include <meshpack/comm/same_on_all.hpp>
#include <meshpack/comm/transport.hpp>

namespace meshpack {
namespace {

using detail::MeshPoint;
/// Stretches of a list of MeshPoints, back to back, each for a rank or from one.
using PointRuns = std::vector<detail::Transport::Message>;

/// This rank's points, in the order of the ranks that own them.
struct RoutedPoints {
  std::vector<MeshPoint> points;
  std::vector<std::size_t> places;  // of each of the caller's points among those
  PointRuns runs;
};

MeshPoint located_or_refused(const Mesh& mesh, const Vec<3>& x, std::size_t number) {
  const bool finite = std::isfinite(x[0]) && std::isfinite(x[1]) && std::isfinite(x[2]);
  if (const auto point = finite ? detail::locate_point(mesh, x) : std::nullopt) return *point;
  const auto text = [](const Vec<3>& v) { return fmt::format("({}, {}, {})", v[0], v[1], v[2]); };
  throw Error(fmt::format("cannot interpolate at point {} of rank {}: {} is {}", number,
                          mesh.communicator().rank(), text(x),
                          finite ? fmt::format("outside the domain, from {} to {}",
                                               text(mesh.spec().lower), text(mesh.spec().upper))
                                 : "NaN or infinite"));
}

RoutedPoints route_points(const Mesh& mesh, std::span<const Vec<3>> positions) {
  std::vector<MeshPoint> located;
  located.reserve(positions.size());
  std::vector<std::size_t> next(mesh.communicator().size());  // at first, the count for each rank
  for (const Vec<3>& x : positions) {
    located.push_back(located_or_refused(mesh, x, located.size()));
    ++next[mesh.owner(located.back().id)];
  }
  RoutedPoints routed;
  for (int rank = 0; rank < std::ssize(next); ++rank) {
    if (next[rank] > 0) routed.runs.push_back({rank, next[rank] * sizeof(MeshPoint)});
  }
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
  routed.points.resize(located.size());
  routed.places.reserve(located.size());
  for (const MeshPoint& point : located) {
    routed.places.push_back(next[mesh.owner(point.id)]++);
    routed.points[routed.places.back()] = point;
  }
  return routed;
}

/// Sends and receives `width` items for each point of the runs, this rank's own among them.
template <class Item>
void trade_runs(const Communicator& ranks, std::size_t width, const PointRuns& sends,
                const Item* outgoing, const PointRuns& receives, Item* incoming) {
  std::vector<Request> requests;
  Item* own = nullptr;
  for (const auto& [rank, bytes] : receives) {
    const std::span run(incoming, bytes / sizeof(MeshPoint) * width);
    incoming += run.size();
    if (rank == ranks.rank()) {
      own = run.data();
    } else {
      requests.push_back(ranks.receive(std::as_writable_bytes(run), rank, 0));
    }
  }
  for (const auto& [rank, bytes] : sends) {
    const std::span run(outgoing, bytes / sizeof(MeshPoint) * width);
    outgoing += run.size();
    if (rank == ranks.rank()) {
      std::ranges::copy(run, own);
    } else {
      requests.push_back(ranks.send(std::as_bytes(run), rank, 0));
    }
  }
  for (Request& request : requests) request.wait();
}

}  // namespace

std::vector<Real> values_at(const Stream& stream, const Pack& pack, std::span<const Vec<3>> points,
                            int order) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: values at points");
  const Mesh& mesh = pack.mesh();
  const Communicator& ranks = mesh.communicator();
  if (!detail::same_on_all(ranks, {pack.variables(), order}))
    throw Error("all ranks must give values_at the same fields and the same order");
  detail::check_interpolation_order(pack, order);
  RoutedPoints routed;
  ranks.agree([&] { routed = route_points(mesh, points); });

  const PointRuns asked_runs = detail::Transport::announce(ranks, routed.runs);
  const Communicator messages = ranks.duplicate();  // the program's own may be in flight
  std::vector<MeshPoint> asked;
  ranks.agree([&] {
    std::size_t bytes = 0;
    for (const auto& run : asked_runs) bytes += run.bytes;
    asked.resize(bytes / sizeof(MeshPoint));
  });
  trade_runs(messages, 1, routed.runs, routed.points.data(), asked_runs, asked.data());

  const std::size_t width = pack.variables();
  std::vector<Real> answers, returned, values;
  ranks.agree([&] {
    answers = detail::interpolate_points(stream, pack, asked, order);
    returned.resize(points.size() * width);
    values.resize(returned.size());
  });
  trade_runs(messages, width, asked_runs, answers.data(), routed.runs, returned.data());
  for (std::size_t n = 0; n < points.size(); ++n)
    std::copy_n(returned.data() + routed.places[n] * width, width, values.data() + n * width);
  return values;
}

}  // namespace meshpack
