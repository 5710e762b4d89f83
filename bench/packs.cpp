// What a pack costs: the triad c = a + 1.5 b through a pack, against the same on flat views.
#include <string>

#include <meshpack/field.hpp>

#include "median_time.hpp"

namespace meshpack::bench {

constexpr int components = 5;

void pack_triad(const Stream& stream, const Pack& a, const Pack& b, const Pack& c) {
  for_each_cell(
      stream, "pack triad", c, c.shape().padded(), KOKKOS_LAMBDA(Cell cell) {
        c.store(cell, a.load<components>(cell) + 1.5 * b.load<components>(cell));
      });
}

void flat_triad(const Stream& stream, const DeviceView<Real*>& a, const DeviceView<Real*>& b,
                const DeviceView<Real*>& c) {
  Kokkos::parallel_for(
      "flat triad", Kokkos::RangePolicy<>(stream, 0, c.size()),
      KOKKOS_LAMBDA(std::size_t n) { c(n) = a(n) + 1.5 * b(n); });
}

void fill_with_noise(const Stream& stream, const Pack& pack) {
  for_each_cell(
      stream, "noise", pack, pack.shape().padded(), KOKKOS_LAMBDA(Cell cell) {
        for (int n = 0; n < components; ++n)
          pack(cell, n) = Kokkos::sin(cell.block + n + 0.37 * dot(cell.index, {1, 23, 541}));
      });
}

/// Seconds for one triad, from several in a row, so that the launch does not count.
template <class Triad>
double triad_time(const Triad& triad) {
  constexpr int repeats = detail::device_is_host ? 5 : 25;
  triad();
  Kokkos::fence();
  const Kokkos::Timer timer;
  for (int n = 0; n < repeats; ++n) triad();
  Kokkos::fence();
  return timer.seconds() / repeats;
}

void measure(const char* name, PackPolicy policy) {
  const Stream stream;
  const int side = detail::device_is_host ? 128 : 256;
  const Mesh mesh(Communicator(), {.cells = {side, side, side}, .block_cells = {16, 16, 16}});
  const std::size_t values =
      std::size_t{components} * mesh.blocks() * mesh.block_shape().padded().size();
  Fields fields(mesh, policy);
  Pack packs[3];
  DeviceView<Real*> flat[3];
  for (int n = 0; n < 3; ++n) {
    const Field field = fields.add(stream, std::to_string(n), {.components = components});
    packs[n] = fields.pack(stream, field);
    fill_with_noise(stream, packs[n]);
    flat[n] =
        DeviceView<Real*>(fields.view(field, 0).data(), values);  // a new field's slots are one run
  }
  // The two take turns, because the speed of a shared machine's memory drifts.
  constexpr int rounds = 9;
  std::vector<double> times[2];
  for (int round = 0; round < rounds; ++round) {
    times[0].push_back(triad_time([&] { flat_triad(stream, flat[0], flat[1], flat[2]); }));
    times[1].push_back(triad_time([&] { pack_triad(stream, packs[0], packs[1], packs[2]); }));
  }
  for (std::vector<double>& each : times) std::ranges::sort(each);
  const double flat_time = times[0][rounds / 2];
  const double pack_time = times[1][rounds / 2];
  const double gigabytes = 3e-9 * sizeof(Real) * static_cast<double>(values);
  const std::string prefix = std::string("triad, ") + name;
  print_figure((prefix + ": flat view GB/s").c_str(), gigabytes / flat_time);
  print_figure((prefix + ": pack GB/s").c_str(), gigabytes / pack_time);
  print_figure((prefix + ": pack over flat view").c_str(), flat_time / pack_time);
}

}  // namespace meshpack::bench

int main(int argc, char** argv) {
  const meshpack::Session session(argc, argv);
  meshpack::bench::measure("managed", meshpack::PackPolicy::managed);
  meshpack::bench::measure("unmanaged", meshpack::PackPolicy::unmanaged);
}
