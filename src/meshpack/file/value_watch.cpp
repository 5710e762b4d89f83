#include <bit>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <meshpack/exec/memory.hpp>
#include <meshpack/exec/memory_pool.hpp>
#include <meshpack/file/value_watch.hpp>

namespace meshpack::detail {

struct CountNotFinite {
  const Real* values;

  KOKKOS_FUNCTION void operator()(std::int64_t n, std::int64_t& count) const {
    count += Kokkos::isfinite(values[n]) ? 0 : 1;
  }
};

namespace {

/// Adding one to an exponent carries into the sign only if all of its bits are set. Unlike a test
/// of each value, this becomes vector instructions on any CPU.
bool all_finite_on_host(std::span<const Real> values) {
  using Bits = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
  const auto exponent = std::bit_cast<Bits>(std::numeric_limits<Real>::infinity());
  const auto one = std::bit_cast<Bits>(std::numeric_limits<Real>::min());
  Bits carries = 0;
  for (const Real value : values) carries |= (std::bit_cast<Bits>(value) & exponent) + one;
  return carries < exponent + one;
}

}  // namespace

bool all_finite(const Stream& stream, const Real* values, std::size_t count) {
  if (device_is_host) {
    stream.wait();
    return all_finite_on_host({values, count});
  }
  using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>;
  std::int64_t found = 0;
  Kokkos::parallel_reduce("meshpack: look for NaN",
                          Policy(stream.space(), 0, static_cast<std::int64_t>(count)),
                          CountNotFinite{values}, found);
  return found == 0;
}

int ValueWatch::add(std::string name, bool as_float32) {
  series_.push_back({name, std::move(name), as_float32 && !MESHPACK_SINGLE_PRECISION});
  return static_cast<int>(series_.size()) - 1;
}

int ValueWatch::add(const Field& field, bool as_float32) {
  const auto first = static_cast<int>(series_.size());
  for (int n = 0; n < field.components(); ++n) {
    const std::string component = field.component_name(n);
    add(component == field.name() ? fmt::format("'{}'", component)
                                  : fmt::format("{} of '{}'", component, field.name()),
        as_float32);
    series_.back().subject = field.name();
    series_.back().is_integer = field.properties().integer;
  }
  return first;
}

void ValueWatch::inspect(int series, std::span<const Real> values, const Place& place) {
  using Float = std::numeric_limits<float>;
  Series& seen = series_[series];
  const double least = seen.as_float32 ? Float::min() : 0;
  const double most = seen.is_integer   ? std::ldexp(1.0, std::numeric_limits<Real>::digits)
                      : seen.as_float32 ? Float::max()
                                        : std::numeric_limits<Real>::max();
  double greatest = seen.greatest;
  bool is_positive = seen.is_positive;
  for (std::size_t n = 0; n < values.size(); ++n) {
    const double size = std::abs(values[n]);
    greatest = size > greatest ? size : greatest;
    is_positive &= values[n] > 0;
    if (size <= most && (seen.is_integer ? size == std::trunc(size) : size >= least || size == 0))
      continue;
    std::string& text = seen.first[!std::isfinite(size) ? not_finite
                                   : seen.is_integer    ? not_whole
                                   : size > most        ? overflows
                                                        : vanishes];
    if (!text.empty()) continue;
    text = fmt::format("{} {}",
                       std::isnan(size)   ? "NaN"
                       : std::isinf(size) ? "infinite"
                       : seen.is_integer  ? fmt::format("{}", values[n])
                                          : fmt::format("{:.3g}", values[n]),
                       place(n));
  }
  seen.greatest = greatest;
  seen.is_positive = is_positive;
}

void ValueWatch::inspect(int first_series, const Variable& variable, const Mesh& mesh,
                         std::span<const int> blocks, const Real* rows) {
  const Box array{{}, variable.extent(internal, mesh.block_shape())};
  const std::size_t size = array.size();
  for (const int block : blocks) {
    const Place place = [&](std::size_t n) {
      return place_text(mesh.geometry(mesh.first_id() + block),
                        array[static_cast<int>(n)] + mesh.block_shape().ghosts);
    };
    for (int n = 0; n < variable.declaration().components(); ++n, rows += size)
      inspect(first_series + n, {rows, size}, place);
  }
}

void ValueWatch::report(const Communicator& ranks, const std::string& where,
                        WarningLog& log) const {
  // For each series: the first rank with each fault, and then what says if vanishing matters.
  constexpr int width = faults + 2;
  std::vector<std::int64_t> least;
  for (const Series& seen : series_) {
    for (const std::string& text : seen.first)
      least.push_back(text.empty() ? ranks.size() : ranks.rank());
    least.insert(least.end(), {-std::bit_cast<std::int64_t>(seen.greatest), seen.is_positive});
  }
  if (least.empty()) return;
  ranks.all_reduce(least, Reduction::min);

  constexpr std::array remarks{
      "", ", which overflows float32; switch single_precision_output off, or change the units",
      ", which vanishes in float32; switch single_precision_output off, or change the units",
      MESHPACK_SINGLE_PRECISION ? ", but an integer field holds whole numbers up to 2^24"
                                : ", but an integer field holds whole numbers up to 2^53"};
  for (std::size_t n = 0; n < series_.size(); ++n) {
    const std::int64_t* const all = &least[n * width];
    // Tiny values of either sign are noise, if float32 would round them off beside the greatest.
    using Float = std::numeric_limits<float>;
    const bool tiny_is_noise =
        all[faults + 1] == 0 &&
        std::bit_cast<double>(-all[faults]) * Float::epsilon() > Float::min();
    for (int fault = 0; fault < faults; ++fault) {
      if (all[fault] == ranks.size() || (fault == vanishes && tiny_is_noise)) continue;
      const std::string text =
          ranks.broadcast(series_[n].first[fault], static_cast<int>(all[fault]));
      log.warn_once(fmt::format("{} {}", fault, series_[n].subject),
                    fmt::format("{}: {} is {}{}", where, series_[n].name, text, remarks[fault]));
    }
  }
}

void warn_of_values_not_finite(const Stream& stream, Fields& fields, const std::string& where,
                               WarningLog& log) {
  const Mesh& mesh = fields.mesh();
  ValueWatch watch;
  MemoryPool memory;
  for (const Field& field : fields.all()) {
    if (field.is_scratch()) continue;
    const Variable variable(field);
    const int series = watch.add(field, false);
    const std::size_t size = std::size_t{1} * field.components() *
                             Box{{}, variable.extent(internal, mesh.block_shape())}.size();
    const auto on_device = memory.device<Real>(stream, size);
    std::vector<Real> on_host(size);
    for (int block = 0; block < mesh.blocks(); ++block) {
      variable.to_rows(internal, stream, fields, block, 1, on_device.data());
      if (all_finite(stream, on_device.data(), size)) continue;
      copy_bytes(stream, on_host.data(), on_device.data(), size * sizeof(Real));
      stream.wait();
      watch.inspect(series, variable, mesh, {&block, 1}, on_host.data());
      break;
    }
  }
  watch.report(mesh.communicator(), where, log);
}

}  // namespace meshpack::detail
