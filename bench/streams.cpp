// What streams are worth for many small sorts, for many small fills, and for calls to cuBLAS.
#include <random>
#include <vector>

#include <Kokkos_Sort.hpp>

#include <meshpack/algorithm.hpp>
#include <meshpack/blas.hpp>

#include "median_time.hpp"

namespace meshpack::bench {
namespace {

using Vector = DeviceView<double*>;

// 16 sorts of 128k doubles, on 8 streams.
void time_sorts(StreamPool& pool) {
  constexpr int sorts = 16;
  constexpr int length = 128 * 1024;
  const PinnedView<double**> unsorted("unsorted", sorts, length);
  std::mt19937_64 random(1);
  std::generate_n(unsorted.data(), unsorted.size(),
                  [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); });
  std::vector<Vector> keys(sorts);
  for (Vector& vector : keys) vector = Vector("keys", length);

  const auto shuffle = [&] {
    for (int n = 0; n < sorts; ++n)
      copy(Stream(), keys[n], Kokkos::subview(unsorted, n, Kokkos::ALL));
  };
  MemoryPool memory;
  const double kokkos = median_time(shuffle, [&] {
    for (const Vector& vector : keys) Kokkos::sort(pool.next().space(), vector);
  });
  const double one_stream = median_time(shuffle, [&] {
    for (const Vector& vector : keys) meshpack::sort(pool[0], memory, vector);
  });
  const double all_streams = median_time(shuffle, [&] {
    for (const Vector& vector : keys) meshpack::sort(pool.next(), memory, vector);
  });
  print_figure("sort_kokkos_8_streams_ms", 1e3 * kokkos);
  print_figure("sort_1_stream_ms", 1e3 * one_stream);
  print_figure("sort_8_streams_ms", 1e3 * all_streams);
  print_figure("sort_speedup_over_kokkos", kokkos / all_streams);
  print_figure("sort_speedup_on_8_streams", one_stream / all_streams);
}

// 1,000 vectors of 1,000 doubles.
void time_fills(StreamPool& pool) {
  const Stream stream;
  std::vector<Vector> vectors(1000);
  for (Vector& vector : vectors) vector = Vector("vector", 1000);
  ViewOfViews<Vector> table("vectors");
  table.rebuild(stream, vectors.size(), [&](std::size_t n) { return vectors[n]; });

  StreamPool one_stream;
  print_figure("fill_1_stream_ms",
               1e3 * median_time([&] { fill_each(stream, one_stream, vectors, 1.0); }));
  print_figure("fill_8_streams_ms",
               1e3 * median_time([&] { fill_each(stream, pool, vectors, 2.0); }));
  print_figure("fill_1_launch_ms", 1e3 * median_time([&] { fill_each(stream, table, 3.0); }));
}

#ifdef KOKKOS_ENABLE_CUDA
// Two triangular solves of order 4,096. Each is a chain of steps that leaves most of the GPU idle.
void time_blas() {
  constexpr int order = 4096;
  DeviceContext gpu({.streams = 2});
  const Vector matrix("matrix", std::size_t{order} * order);
  const Vector sides[] = {Vector("side", order), Vector("side", order)};
  fill(Stream(), matrix, 1e-6);  // but for its diagonal, which is taken as 1
  for (const Vector& side : sides) fill(Stream(), side, 1.0);
  const auto solve_both = [&](int streams) {
    for (int n = 0; n < 2; ++n) {
      const BlasHandle& blas = gpu.handle<BlasHandle>(gpu.streams()[n % streams]);
      if (cublasDtrsv(blas, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_UNIT, order,
                      matrix.data(), order, sides[n].data(), 1) != CUBLAS_STATUS_SUCCESS) {
        throw Error("cublasDtrsv failed");
      }
    }
  };
  print_figure("blas_1_stream_ms", 1e3 * median_time([&] { solve_both(1); }));
  print_figure("blas_2_streams_ms", 1e3 * median_time([&] { solve_both(2); }));
}
#endif

}  // namespace
}  // namespace meshpack::bench

int main(int argc, char** argv) {
  const meshpack::Session session(argc, argv);
  meshpack::StreamPool pool(8);
  meshpack::bench::time_sorts(pool);
  meshpack::bench::time_fills(pool);
#ifdef KOKKOS_ENABLE_CUDA
  meshpack::bench::time_blas();
#endif
}
