// What exact sums over cells cost, against a plain Kokkos reduction of the same cells.
#include <algorithm>
#include <string>
#include <type_traits>
#include <vector>

#include <meshpack/field.hpp>

#include "median_time.hpp"

namespace meshpack::bench {

constexpr int many = 8;

struct Product {
  Pack u;
  MESHPACK_INLINE Real operator()(const Cell& cell) const { return u(cell, 0) * u(cell, 1); }
  MESHPACK_INLINE Real operator()(const Cell& cell, int n) const {
    return u(cell, 0) * u(cell, 1 + n);
  }
};

struct Products {
  Pack u;
  MESHPACK_INLINE Vec<many> operator()(const Cell& cell) const {
    return u(cell, 0) * u.load<many>(cell, 1);
  }
};

/// Its values span hundreds of decades.
struct Steep {
  Pack u;
  MESHPACK_INLINE Real operator()(const Cell& cell) const { return u(cell, 0) * u(cell, 1 + many); }
};

/// The same values in one Kokkos reduction, with a team for each block, and its rounding.
template <class Body>
struct PlainSum {
  using Values = detail::AsVec<std::invoke_result_t<Body, Cell>>;
  Body body;

  MESHPACK_FLATTEN KOKKOS_FUNCTION void operator()(const detail::Team& team, Values& total) const {
    Values mine{};
    detail::for_each_index<detail::Iterations::ordered>(
        team, body.u.shape().interior(), [&](const Index3& index) {
          mine += detail::as_vec(body(Cell{team.league_rank(), index}));
        });
    total += mine;
  }
};

template <class Body>
void plain_sum(const Stream& stream, const Body& body) {
  typename PlainSum<Body>::Values total{};
  Kokkos::parallel_reduce("plain", detail::teams<256>(stream, body.u.blocks()),
                          PlainSum<Body>{body}, total);
}

void set_operands(const Stream& stream, const Pack& u) {
  for_each_cell(
      stream, "operands", u, KOKKOS_LAMBDA(Cell cell) {
        const Vec<3> x = u.position(cell);
        for (int n = 0; n <= many; ++n) u(cell, n) = Kokkos::sin(n + dot(x, {3, 5, 7}));
        u(cell, 1 + many) = Kokkos::exp(-200 * dot(x, x));
      });
}

void measure(int side, int block_side) {
  const Stream stream;
  MemoryPool memory;
  Fields fields(Mesh(Communicator(), {.cells = {side, side, side},
                                      .block_cells = {block_side, block_side, block_side}}));
  const Pack u = fields.pack(stream, fields.add(stream, "u", {.components = 2 + many}));
  set_operands(stream, u);
  const DeviceView<Real> result("result");
  const auto plain_one = [&] { plain_sum(stream, Product{u}); };
  const auto plain_many = [&] { plain_sum(stream, Products{u}); };

  const auto report = [&](const char* name, const auto& plain, const auto& work) {
    // The two take turns, because the speed of a shared machine drifts.
    constexpr int rounds = 3;
    std::vector<double> times, ratios;
    for (int round = 0; round < rounds; ++round) {
      times.push_back(median_time(work));
      ratios.push_back(times.back() / median_time(plain));
    }
    std::ranges::sort(times);
    std::ranges::sort(ratios);
    const std::string prefix =
        std::to_string(side) + "^3 in " + std::to_string(block_side) + "^3, " + name;
    print_figure((prefix + ": us").c_str(), 1e6 * times[rounds / 2]);
    print_figure((prefix + ": over plain").c_str(), ratios[rounds / 2]);
  };
  const auto wait_for = [](CollectiveFuture future) { future.values(); };

  report("sum_over_cells", plain_one, [&] { sum_over_cells(stream, "dot", u, Product{u}); });
  report("a future", plain_one,
         [&] { wait_for(reduce_over_cells(stream, memory, "dot", u, Product{u})); });
  report("into a view", plain_one,
         [&] { reduce_over_cells(stream, memory, "dot", u, result, Product{u}); });
  report("8 in a Vec", plain_many,
         [&] { wait_for(reduce_over_cells(stream, memory, "dots", u, Products{u})); });
  report("8 by a count", plain_many,
         [&] { wait_for(reduce_over_cells(stream, memory, "dots", u, many, Product{u})); });
  report("steep values", plain_one,
         [&] { wait_for(reduce_over_cells(stream, memory, "steep", u, Steep{u})); });
  report("a maximum", plain_one, [&] {
    wait_for(reduce_over_cells<Reduction::max>(stream, memory, "max", u, Product{u}));
  });
}

}  // namespace meshpack::bench

int main(int argc, char** argv) {
  const meshpack::Session session(argc, argv);
  // On a CPU the fields fit in the cache, where memory cannot hide slow code.
  const int side = meshpack::detail::device_is_host ? 64 : 256;
  for (const int block_side : {16, 32}) meshpack::bench::measure(side, block_side);
}
