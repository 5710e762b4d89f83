// What the plain ways to write a stencil cost, each against the same sum written by hand.
#include <algorithm>
#include <string>
#include <vector>

#include <meshpack/field.hpp>

#include "median_time.hpp"

namespace meshpack::bench {

struct Operands {
  Stream stream;
  Pack u;
  Pack out;
  NeighborhoodPack around;
};

template <int Dimensions>
void by_indices(const Operands& on) {
  const Pack u = on.u, out = on.out;
  for_each_cell(
      on.stream, "indices", u, KOKKOS_LAMBDA(Cell cell) {
        const int b = cell.block, i = cell.index[0], j = cell.index[1], k = cell.index[2];
        Real sum = u(b, 0, k, j, i - 1) + u(b, 0, k, j, i + 1);
        if (Dimensions > 1) sum += u(b, 0, k, j - 1, i) + u(b, 0, k, j + 1, i);
        if (Dimensions > 2) sum += u(b, 0, k - 1, j, i) + u(b, 0, k + 1, j, i);
        out(b, 0, k, j, i) = sum - 2 * Dimensions * u(b, 0, k, j, i);
      });
}

void by_named_axes(const Operands& on) {
  const Pack u = on.u, out = on.out;
  for_each_cell(
      on.stream, "named axes", u, KOKKOS_LAMBDA(Cell cell) {
        out(cell) = (u(cell - x1) + u(cell + x1)) + (u(cell - x2) + u(cell + x2)) +
                    (u(cell - x3) + u(cell + x3)) - 6 * u(cell);
      });
}

void by_active_axes(const Operands& on) {
  const Pack u = on.u, out = on.out;
  for_each_cell(
      on.stream, "active axes", u, KOKKOS_LAMBDA(Cell cell) {
        Real sum = 0;
        for (const Axis axis : u.shape().active_axes())
          sum += u(cell - axis) + u(cell + axis) - 2 * u(cell);
        out(cell) = sum;
      });
}

/// A user's helper. `Parameter` is a pack, or a reference to one.
template <class Parameter>
// NOLINTNEXTLINE(performance-unnecessary-value-param)
KOKKOS_INLINE_FUNCTION Real bend(Parameter u, Cell cell, Axis axis) {
  return u(cell - axis) + u(cell + axis) - 2 * u(cell);
}

template <class Parameter>
void helper_in_loop(const Operands& on) {
  const Pack u = on.u, out = on.out;
  for_each_cell(
      on.stream, "helper", u, KOKKOS_LAMBDA(Cell cell) {
        out(cell) = bend<Parameter>(u, cell, x1) + bend<Parameter>(u, cell, x2) +
                    bend<Parameter>(u, cell, x3);
      });
}

template <class Parameter>
void helper_with_neighborhood(const Operands& on) {
  const NeighborhoodPack u = on.around;
  const Pack out = on.out;
  for_each_cell(
      on.stream, "neighborhood helper", out,
      KOKKOS_LAMBDA(Cell cell) { out(cell) = bend<Parameter>(u, cell, x2); });
}

template <class Parameter>
void helper_in_sum(const Operands& on) {
  const Pack u = on.u;
  sum_over_cells(
      on.stream, "helper in a sum", u,
      KOKKOS_LAMBDA(Cell cell) { return bend<Parameter>(u, cell, x2); });
}

template <class Parameter>
void helper_in_plain_kokkos(const Operands& on) {
  const Pack u = on.u, out = on.out;
  const Box box = u.shape().interior();
  const Kokkos::MDRangePolicy<Kokkos::Rank<4>> policy(
      on.stream.space(), {0, box.lower[2], box.lower[1], box.lower[0]},
      {u.blocks(), box.upper[2], box.upper[1], box.upper[0]});
  Kokkos::parallel_for(
      "helper in plain Kokkos", policy, KOKKOS_LAMBDA(int block, int k, int j, int i) {
        const Cell cell{block, {i, j, k}};
        out(cell) = bend<Parameter>(u, cell, x2);
      });
}

void fill_with_waves(const Stream& stream, const Pack& u) {
  for_each_cell(
      stream, "waves", u, u.shape().padded(),
      KOKKOS_LAMBDA(Cell cell) { u(cell) = Kokkos::sin(dot(u.position(cell), {3, 5, 7})); });
}

using Form = void (*)(const Operands&);

struct Comparison {
  const char* name;
  Form plain;
  Form by_hand;
};

void compare(const Index3& cells, const Index3& block_cells,
             const std::vector<Comparison>& comparisons) {
  const Stream stream;
  Fields fields(Mesh(Communicator(), {.cells = cells, .block_cells = block_cells, .ghosts = 1}));
  const Field u = fields.add(stream, "u");
  const Field out = fields.add(stream, "out");
  const Operands on{stream, fields.pack(stream, u), fields.pack(stream, out),
                    fields.neighborhood(stream, u, Reach::faces)};
  fill_with_waves(stream, on.u);
  for (const Comparison& comparison : comparisons) {
    // The two take turns, because the speed of a shared machine drifts.
    constexpr int rounds = 7;
    std::vector<double> times, ratios;
    for (int round = 0; round < rounds; ++round) {
      times.push_back(median_time([&] { comparison.plain(on); }));
      ratios.push_back(times.back() / median_time([&] { comparison.by_hand(on); }));
    }
    std::ranges::sort(times);
    std::ranges::sort(ratios);
    const std::string prefix = std::string("stencil, ") + comparison.name;
    print_figure((prefix + ": ns a cell").c_str(), 1e9 * times[rounds / 2] / Box{{}, cells}.size());
    print_figure((prefix + ": time ratio").c_str(), ratios[rounds / 2]);
  }
}

void measure() {
  // On a CPU the fields fit in the cache, where memory cannot hide slow code.
  const int side = detail::device_is_host ? 64 : 256;
  compare({side, side, side}, {16, 16, 16},
          {{"named axes over indices", by_named_axes, by_indices<3>},
           {"active axes over indices", by_active_axes, by_indices<3>},
           {"value over reference", helper_in_loop<Pack>, helper_in_loop<const Pack&>},
           {"value over reference, neighborhood", helper_with_neighborhood<NeighborhoodPack>,
            helper_with_neighborhood<const NeighborhoodPack&>},
           {"value over reference, sum", helper_in_sum<Pack>, helper_in_sum<const Pack&>},
           {"value over reference, plain Kokkos", helper_in_plain_kokkos<Pack>,
            helper_in_plain_kokkos<const Pack&>}});
  const int flat_side = detail::device_is_host ? 512 : 4096;
  compare({flat_side, flat_side, 1}, {64, 64, 1},
          {{"active axes over indices, 2-D", by_active_axes, by_indices<2>}});
}

}  // namespace meshpack::bench

int main(int argc, char** argv) {
  const meshpack::Session session(argc, argv);
  meshpack::bench::measure();
}
