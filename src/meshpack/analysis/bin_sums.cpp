// An ExactSum takes 544 bytes, which is too much for each pixel of an image. So a sum keeps only
// four of its digits: the highest that any term has had, and the three below. Digits have fixed
// places, and each is summed alone, with no carries. So one that is dropped for a later, greater
// term leaves no trace, and the order of the terms still does not matter.
#include <algorithm>
#include <bit>

#include <meshpack/algorithm/fill.hpp>
#include <meshpack/analysis/bin_sums.hpp>
#include <meshpack/comm/same_on_all.hpp>
#include <meshpack/core/exact_sum.hpp>

namespace meshpack::detail {
namespace {

constexpr int sum_words = 4;
using SumWords = Vec<sum_words, std::int64_t>;

MESHPACK_INLINE double power_of_two(int exponent) {
  return Kokkos::bit_cast<double>(std::int64_t{1023 + exponent} << 52);
}

/// The fixed point of one sum, whose words begin with its `top` digit. If a term is not finite,
/// they count the infinities of each sign instead, and a NaN counts as both.
class FixedPoint {
 public:
  /// The lowest top above which terms with this biased exponent round to zero.
  MESHPACK_INLINE static int top_for(int exponent, int bits) {
    return exponent == infinite_exponent ? exponent : exponent / bits + 1;
  }

  FixedPoint() = default;
  MESHPACK_INLINE FixedPoint(int top, int bits)
      : shift_(1022 - (top - 1) * bits), bits_(bits), finite_(top != infinite_exponent) {}

  MESHPACK_INLINE SumWords words(double term) const {
    if (!finite_) {
      const bool counts = biased_exponent(term) == infinite_exponent;
      return {counts && !(term < 0), counts && !(term > 0), 0, 0};
    }
    constexpr double big =
        0x1.8p52;  // adding it rounds to an integer, which its low bits then hold
    SumWords result;
    double rest = shifted(term, shift_);
    MESHPACK_UNROLL
    for (int n = 0; n < sum_words; ++n) {
      const double rounded = rest + big;
      result[n] = Kokkos::bit_cast<std::int64_t>(rounded) - Kokkos::bit_cast<std::int64_t>(big);
      rest = (rest - (rounded - big)) * power_of_two(bits_);
    }
    return result;
  }

  MESHPACK_INLINE double value(SumWords sum) const {
    constexpr double infinity = Kokkos::Experimental::infinity_v<double>;
    constexpr double nan = Kokkos::Experimental::quiet_NaN_v<double>;
    if (!finite_) return sum[1] == 0 ? infinity : sum[0] == 0 ? -infinity : nan;
    double total = 0;
    MESHPACK_UNROLL
    for (int n = sum_words - 1; n >= 0; --n) {
      if (n > 0) {  // to the nearest, so that words of opposite signs cancel before any is rounded
        const std::int64_t carry = (sum[n] + (std::int64_t{1} << (bits_ - 1))) >> bits_;
        sum[n] -= carry * (std::int64_t{1} << bits_);
        sum[n - 1] += carry;
      }
      total = total * power_of_two(-bits_) + static_cast<double>(sum[n]);
    }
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
  std::int64_t* tops;   // [series, bin]; zero until the first term
  std::int64_t* words;  // [copy, series, bin, digit modulo sum_words]
  std::int64_t sums;
  int copies;
  int bits;

  MESHPACK_INLINE std::int64_t* word(int copy, std::int64_t sum, int digit) const {
    return words + (copy * sums + sum) * sum_words + (digit & (sum_words - 1));
  }

  /// Each new digit takes the word of one that drops out. No terms may be added meanwhile.
  MESHPACK_INLINE void raise(std::int64_t sum, int top) const {
    // A GPU's threads would queue for the few tops of a profile. A cached one can only be too low.
    if ((!device_is_host && top <= tops[sum]) || top <= Kokkos::atomic_load(tops + sum)) return;
    const auto old = static_cast<int>(Kokkos::atomic_fetch_max(tops + sum, std::int64_t{top}));
    for (int digit = max(old, top - sum_words) + 1; old > 0 && digit <= top; ++digit) {
      for (int copy = 0; copy < copies; ++copy)
        Kokkos::atomic_store(word(copy, sum, digit), std::int64_t{0});
    }
  }
};

/// A thread's neighbouring terms of one sum, in the kernel that makes room for a batch.
struct RaisingRun {
  int greatest = 0;

  MESHPACK_INLINE void begin(const SumTable&, std::int64_t) { greatest = 0; }
  MESHPACK_INLINE void add(double term) { greatest = max(greatest, biased_exponent(term)); }
  MESHPACK_INLINE void end(const SumTable& table, std::int64_t sum, int) const {
    table.raise(sum, FixedPoint::top_for(greatest, table.bits));
  }
};

/// The same in the one that adds them.
struct AddingRun {
  int top = 0;
  FixedPoint form;
  SumWords total{};

  MESHPACK_INLINE void begin(const SumTable& table, std::int64_t sum) {
    top = static_cast<int>(table.tops[sum]);
    form = {top, table.bits};
    total = {};
  }
  MESHPACK_INLINE void add(double term) { total += form.words(term); }
  MESHPACK_INLINE void end(const SumTable& table, std::int64_t sum, int copy) const {
    MESHPACK_UNROLL
    for (int n = 0; n < sum_words; ++n) {
      if (total[n] != 0) Kokkos::atomic_add(table.word(copy, sum, top - n), total[n]);
    }
  }
};

/// The terms of a batch.
struct BinnedTerms {
  CellPlaces places;
  const CellValues* series;
  int series_count;
  int bins;
};

/// A thread takes one series in one column of cells.
template <class Run>
struct SumColumn {
  /// A GPU's thread loads so many terms before it needs one. Along x1 they share a sector, too.
  static constexpr int at_once = device_is_host ? 1 : 4;

  BinnedTerms terms;
  SumTable table;

  MESHPACK_INLINE void operator()(std::int64_t thread) const {
    const CellColumns& columns = terms.places.columns;
    const auto group = static_cast<int>(thread / columns.count());
    const auto column = static_cast<int>(thread - std::int64_t{group} * columns.count());
    const int row = group / terms.series_count;
    const int series = group - row * terms.series_count;
    const int copy = (device_is_host ? row : row + column) % table.copies;
    const CellValues values = terms.series[series];
    const int first_cell = columns.first_cell(column);
    const std::int64_t first_sum = std::int64_t{series} * terms.bins;

    Run run;
    int open = -1;
    for (int done = 0; done < columns.length(); done += at_once) {
      int bins[at_once];
      double loaded[at_once];
      MESHPACK_UNROLL
      for (int n = 0; n < at_once; ++n) {
        const int step = min(done + n, columns.length() - 1);
        const int place = columns.place(row, column, step);
        bins[n] = terms.places.bins[place];
        loaded[n] = values(row, first_cell + step * columns.stride()) * terms.places.factors[place];
      }
      MESHPACK_UNROLL
      for (int n = 0; n < at_once; ++n) {
        if (bins[n] < 0 || done + n >= columns.length()) continue;
        if (bins[n] != open) {
          if (open >= 0) run.end(table, first_sum + open, copy);
          open = bins[n];
          run.begin(table, first_sum + open);
        }
        run.add(loaded[n]);
      }
    }
    if (open >= 0) run.end(table, first_sum + open, copy);
  }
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

struct RaiseSums {
  SumTable table;
  const std::int64_t* tops;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    table.raise(n, static_cast<int>(tops[n]));
  }
};

struct RoundSums {
  SumTable table;
  double* results;

  MESHPACK_INLINE void operator()(std::int64_t sum) const {
    const int top = max(static_cast<int>(table.tops[sum]), 1);
    SumWords words;
    MESHPACK_UNROLL
    for (int n = 0; n < sum_words; ++n) words[n] = *table.word(0, sum, top - n);
    results[sum] = FixedPoint(top, table.bits).value(words);
  }
};

/// Gives an empty table the terms of this rank's cells, which end up in its first copy.
void add_own_cells(CellRows& rows, const Binning& binning, const std::vector<CellValues>& series,
                   const CellValues& weight, const SumTable& table) {
  const Stream& stream = rows.stream;
  const CellColumns columns(rows.mesh().block_shape().cells, binning.run_axis);
  const auto bins = rows.memory.device<int>(
      stream, std::size_t{1} * rows.capacity() * columns.count() * columns.length());
  const auto factors = rows.memory.device<double>(stream, bins.size());
  const Buffer<CellValues> series_table = rows.upload(series);
  const BinnedTerms terms{{columns, weight, bins.data(), factors.data()},
                          series_table.data(),
                          static_cast<int>(series.size()),
                          binning.bins};
  rows.for_each_batch(binning.wanted, [&](const BlockBatch& batch) {
    binning.place(stream, batch, terms.places);
    const std::int64_t threads = std::int64_t{batch.count} * terms.series_count * columns.count();
    launch(stream, "meshpack: scale bins", threads, SumColumn<RaisingRun>{terms, table});
    launch(stream, "meshpack: sum into bins", threads, SumColumn<AddingRun>{terms, table});
  });
  if (table.copies > 1)
    launch(stream, "meshpack: merge bins", table.sums * sum_words, MergeCopies{table});
}

/// Both lists are on the device, and pass through the host a piece at a time.
void combine_over_ranks(const CellRows& rows, std::span<const std::int64_t> own,
                        Reduction operation, std::int64_t* results) {
  constexpr std::size_t piece = 1 << 20;
  const Communicator& ranks = rows.mesh().communicator();
  std::vector<std::int64_t> on_host;
  const auto copy = [&](std::int64_t* to, const std::int64_t* from) {
    copy_bytes(rows.stream, to, from, std::span(on_host).size_bytes());
    rows.stream.wait();
  };
  for (std::size_t first = 0; first < own.size(); first += piece) {
    ranks.agree([&] {
      on_host.resize(min(piece, own.size() - first));
      copy(on_host.data(), own.data() + first);
    });
    ranks.all_reduce(on_host, operation);
    ranks.agree([&] { copy(results + first, on_host.data()); });
  }
}

void add_other_ranks(CellRows& rows, const SumTable& table) {
  const Communicator& ranks = rows.mesh().communicator();
  Buffer<std::int64_t> tops;
  ranks.agree([&] { tops = rows.memory.device<std::int64_t>(rows.stream, table.sums); });
  combine_over_ranks(rows, std::span(table.tops, table.sums), Reduction::max, tops.data());
  ranks.agree([&] {
    launch(rows.stream, "meshpack: scale bins alike", table.sums, RaiseSums{table, tops.data()});
  });
  combine_over_ranks(rows, std::span(table.words, table.sums * sum_words), Reduction::sum,
                     table.words);
}

}  // namespace

std::vector<std::vector<double>> sum_into_bins(CellRows& rows, const Binning& binning,
                                               const std::vector<CellValues>& series,
                                               const CellValues& weight) {
  const Stream& stream = rows.stream;
  const Communicator& ranks = rows.mesh().communicator();
  const std::int64_t sums = std::ssize(series) * binning.bins;
  if (!same_on_all(ranks, {sums})) throw Error("all ranks must ask for the same analysis");

  const int most_copies = device_is_host ? stream.space().concurrency() : 64;
  const auto terms_bits = std::bit_width(static_cast<std::uint64_t>(rows.mesh().total_cells()));
  SumTable table{
      .sums = sums,
      .copies = static_cast<int>(std::clamp<std::int64_t>((1 << 18) / sums, 1, most_copies)),
      .bits = min(62 - static_cast<int>(terms_bits), 52)};
  Buffer<std::int64_t> storage;
  ranks.agree([&] {
    storage = rows.memory.device<std::int64_t>(stream, sums * (table.copies * sum_words + 1));
    table.words = storage.data();
    table.tops = storage.data() + storage.size() - sums;
    meshpack::fill(stream, storage.view(), 0);
    add_own_cells(rows, binning, series, weight, table);
  });
  if (ranks.size() > 1) add_other_ranks(rows, table);

  std::vector<std::vector<double>> results(series.size());
  ranks.agree([&] {
    const auto rounded = rows.memory.pinned<double>(stream, sums);
    launch(stream, "meshpack: round bins", sums, RoundSums{table, rounded.data()});
    stream.wait();
    for (std::size_t n = 0; n < results.size(); ++n)
      results[n].assign(rounded.data() + n * binning.bins, rounded.data() + (n + 1) * binning.bins);
  });
  return results;
}

void divide_by_weight(std::vector<double>& sums, const std::vector<double>& weight) {
  // One loop, with a branch around its division, would not become vector instructions.
  for (std::size_t n = 0; n < sums.size(); ++n) sums[n] /= weight[n];
  for (std::size_t n = 0; n < sums.size(); ++n) sums[n] = weight[n] == 0 ? 0 : sums[n];
}

}  // namespace meshpack::detail
