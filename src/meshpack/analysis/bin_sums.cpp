// An ExactSum takes 544 bytes, which is too much for each pixel of an image. So a first pass finds
// the greatest term of each sum, and a second adds the terms in fixed point, as three integers that
// reach some hundred bits below that one. What lies lower is cut off each term alone, so the order
// of the additions still does not matter.
#include <algorithm>
#include <bit>

#include <meshpack/analysis/bin_sums.hpp>
#include <meshpack/core/exact_sum.hpp>

namespace meshpack::detail {
namespace {

constexpr int sum_words = 3;
using SumWords = Vec<sum_words, std::int64_t>;

MESHPACK_INLINE double power_of_two(int exponent) {
  return Kokkos::bit_cast<double>(std::int64_t{1023 + exponent} << 52);
}

/// The fixed point of one sum. If a term is not finite, the words count the infinities of each sign
/// instead, and a NaN counts as both.
class FixedPoint {
 public:
  FixedPoint() = default;
  /// No term has a biased exponent above `scale`, or adds more than `bits` to a word.
  MESHPACK_INLINE FixedPoint(std::int64_t scale, int bits)
      : shift_(bits + 1022 - max(static_cast<int>(scale), 1)),
        bits_(bits),
        finite_(scale != infinite_exponent) {}

  MESHPACK_INLINE SumWords words(double term) const {
    if (!finite_) {
      const bool counts = biased_exponent(term) == infinite_exponent;
      return {counts && !(term < 0), counts && !(term > 0), 0};
    }
    SumWords result;
    double rest = shifted(term, shift_);
    MESHPACK_UNROLL
    for (int n = 0; n < sum_words; ++n) {
      result[n] = static_cast<std::int64_t>(rest);
      rest = (rest - static_cast<double>(result[n])) * power_of_two(bits_);
    }
    return result;
  }

  MESHPACK_INLINE double value(const std::int64_t* sum) const {
    constexpr double infinity = Kokkos::Experimental::infinity_v<double>;
    constexpr double nan = Kokkos::Experimental::quiet_NaN_v<double>;
    if (!finite_) return sum[1] == 0 ? infinity : sum[0] == 0 ? -infinity : nan;
    double total = 0;
    for (int n = sum_words - 1; n >= 0; --n)
      total = total * power_of_two(-bits_) + static_cast<double>(sum[n]);
    return shifted(total, -shift_);
  }

 private:
  /// In two steps, since the power may be beyond the range of a double.
  MESHPACK_INLINE static double shifted(double number, int by) {
    return number * power_of_two(by / 2) * power_of_two(by - by / 2);
  }

  int shift_ = 0;
  int bits_ = 0;
  bool finite_ = true;
};

/// All sums, in device memory. Threads that would meet in one word use different copies of it.
struct SumTable {
  std::int64_t* scales;  // [series, bin]
  std::int64_t* words;   // [copy, series, bin, word]
  std::int64_t sums;
  int copies;
  int bits;
};

/// A thread's neighbouring terms of one sum, in the first pass.
struct ScaleRun {
  int greatest = 0;

  MESHPACK_INLINE void begin(const SumTable&, std::int64_t) { greatest = 0; }
  MESHPACK_INLINE void add(double term) { greatest = max(greatest, biased_exponent(term)); }
  MESHPACK_INLINE void end(const SumTable& table, std::int64_t sum, int) const {
    if (greatest > Kokkos::atomic_load(table.scales + sum))
      Kokkos::atomic_max(table.scales + sum, std::int64_t{greatest});
  }
};

/// The same in the second.
struct WordRun {
  FixedPoint form;
  SumWords total{};

  MESHPACK_INLINE void begin(const SumTable& table, std::int64_t sum) {
    form = {table.scales[sum], table.bits};
    total = {};
  }
  MESHPACK_INLINE void add(double term) { total += form.words(term); }
  MESHPACK_INLINE void end(const SumTable& table, std::int64_t sum, int copy) const {
    std::int64_t* const words = table.words + (copy * table.sums + sum) * sum_words;
    MESHPACK_UNROLL
    for (int n = 0; n < sum_words; ++n) {
      if (total[n] != 0) Kokkos::atomic_add(words + n, total[n]);
    }
  }
};

/// The terms of a batch, as columns of cells for each block and series.
struct TermColumns {
  CellPlaces places;
  const CellValues* series;
  CellValues weight;
  int series_count;
  int bins;
  int columns;  // of a block
  int length;
  int stride;
};

template <class Run>
struct AddColumn {
  TermColumns terms;
  SumTable table;

  MESHPACK_INLINE void operator()(std::int64_t thread) const {
    const auto group = static_cast<int>(thread / terms.columns);
    const auto column = static_cast<int>(thread - std::int64_t{group} * terms.columns);
    const int block = group / terms.series_count;
    const int series = group - block * terms.series_count;
    const int copy = (device_is_host ? block : block + column) % table.copies;
    const CellValues values = terms.series[series];
    const int first_place = block * terms.columns * terms.length;
    const std::int64_t first_sum = std::int64_t{series} * terms.bins;

    Run run;
    int open = -1;
    int cell = column + column / terms.stride * terms.stride * (terms.length - 1);
    for (int done = 0; done < terms.length; ++done, cell += terms.stride) {
      const int bin = terms.places.bins[first_place + cell];
      const double term = values(block, cell) * terms.weight(block, cell) *
                          terms.places.measures[first_place + cell];
      if (bin < 0) continue;
      if (bin != open) {
        if (open >= 0) run.end(table, first_sum + open, copy);
        open = bin;
        run.begin(table, first_sum + open);
      }
      run.add(term);
    }
    if (open >= 0) run.end(table, first_sum + open, copy);
  }
};

struct ClearWords {
  std::int64_t* words;

  MESHPACK_INLINE void operator()(std::int64_t n) const { words[n] = 0; }
};

struct MergeCopies {
  SumTable table;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    std::int64_t word = 0;
    for (int copy = 0; copy < table.copies; ++copy)
      word += table.words[copy * table.sums * sum_words + n];
    table.words[n] = word;
  }
};

/// Each result takes the place of its scale.
struct RoundSums {
  SumTable table;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    const FixedPoint form(table.scales[n], table.bits);
    table.scales[n] = Kokkos::bit_cast<std::int64_t>(form.value(table.words + n * sum_words));
  }
};

void combine_over_ranks(const CellRows& rows, std::span<std::int64_t> words, Reduction operation) {
  const Communicator& ranks = rows.mesh().communicator();
  if (ranks.size() == 1) return;
  std::vector<std::int64_t> on_host;
  ranks.agree([&] {
    on_host.resize(words.size());
    copy_bytes(rows.stream, on_host.data(), words.data(), words.size_bytes());
    rows.stream.wait();
  });
  ranks.all_reduce(internal, on_host, operation);
  ranks.agree([&] {
    copy_bytes(rows.stream, words.data(), on_host.data(), words.size_bytes());
    rows.stream.wait();
  });
}

void check_ranks_have_as_many(const Communicator& ranks, std::int64_t sums) {
  std::int64_t greatest[]{sums, -sums};
  ranks.all_reduce(internal, greatest, Reduction::max);
  if (greatest[0] != -greatest[1]) throw Error("all ranks must ask for the same analysis");
}

}  // namespace

std::vector<std::vector<double>> sum_into_bins(CellRows& rows, const Binning& binning,
                                               const std::vector<CellValues>& series,
                                               const CellValues& weight) {
  const Stream& stream = rows.stream;
  const Mesh& mesh = rows.mesh();
  const Communicator& ranks = mesh.communicator();
  const std::int64_t sums = std::ssize(series) * binning.bins;
  check_ranks_have_as_many(ranks, sums);

  const Index3 cells = mesh.block_shape().cells;
  const int block_cells = mesh.block_shape().interior().size();
  const int most_copies = device_is_host ? stream.space().concurrency() : 64;
  const auto terms_bits = std::bit_width(static_cast<std::uint64_t>(mesh.total_cells()));
  SumTable table{
      .sums = sums,
      .copies = static_cast<int>(std::clamp<std::int64_t>((1 << 18) / sums, 1, most_copies)),
      .bits = min(62 - static_cast<int>(terms_bits), 52)};
  TermColumns terms{.weight = weight,
                    .series_count = static_cast<int>(series.size()),
                    .bins = binning.bins,
                    .columns = block_cells / cells[binning.run_axis],
                    .length = cells[binning.run_axis],
                    .stride = Index3{1, cells[0], cells[0] * cells[1]}[binning.run_axis]};
  const auto pass = [&](const char* label, const auto& kernel) {
    rows.for_each_batch(binning.wanted, [&](int first, int count) {
      binning.place(first, count, terms.places);
      launch(stream, label, std::int64_t{count} * terms.series_count * terms.columns, kernel);
    });
  };

  Buffer<std::int64_t> words;
  Buffer<int> bins;
  Buffer<double> measures;
  Buffer<CellValues> series_table;
  ranks.agree([&] {
    const std::int64_t size = sums * (1 + table.copies * sum_words);
    words = rows.memory.device<std::int64_t>(stream, size);
    bins = rows.memory.device<int>(stream, std::size_t{1} * rows.capacity() * block_cells);
    measures = rows.memory.device<double>(stream, bins.size());
    series_table = rows.upload(series);
    table.scales = words.data();
    table.words = words.data() + sums;
    terms.places = {bins.data(), measures.data()};
    terms.series = series_table.data();
    launch(stream, "meshpack: clear bins", size, ClearWords{words.data()});
    pass("meshpack: scale bins", AddColumn<ScaleRun>{terms, table});
  });
  combine_over_ranks(rows, std::span(table.scales, sums), Reduction::max);
  ranks.agree([&] {
    pass("meshpack: sum into bins", AddColumn<WordRun>{terms, table});
    if (table.copies > 1)
      launch(stream, "meshpack: merge bins", sums * sum_words, MergeCopies{table});
  });
  combine_over_ranks(rows, std::span(table.words, sums * sum_words), Reduction::sum);

  std::vector<std::vector<double>> results(series.size());
  ranks.agree([&] {
    launch(stream, "meshpack: round bins", sums, RoundSums{table});
    for (std::size_t n = 0; n < results.size(); ++n) {
      results[n].resize(binning.bins);
      copy_bytes(stream, results[n].data(), table.scales + n * binning.bins,
                 binning.bins * sizeof(double));
    }
    stream.wait();
  });
  return results;
}

void divide_by_weight(std::vector<double>& sums, const std::vector<double>& weight) {
  for (std::size_t n = 0; n < sums.size(); ++n) sums[n] = weight[n] == 0 ? 0 : sums[n] / weight[n];
}

}  // namespace meshpack::detail
