#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_HDF5

#include <cmath>
#include <cstring>
#include <numeric>
#include <span>

#include <fmt/core.h>

#include <meshpack/exec/memory.hpp>
#include <meshpack/file/block_rows.hpp>
#include <meshpack/file/file_reader.hpp>

namespace meshpack::detail {
namespace {

/// Calls `visit(position, count)` for each stretch of consecutive numbers.
template <class Visit>
void for_each_stretch(std::span<const int> numbers, const Visit& visit) {
  for (std::size_t start = 0, end = 1; start < numbers.size(); start = end++) {
    while (end < numbers.size() && numbers[end] == numbers[end - 1] + 1) ++end;
    visit(start, static_cast<int>(end - start));
  }
}

/// An integer is the nearest one, or the least if that is out of range or the value is NaN.
template <class To, class From>
To converted_number(From value) {
  if constexpr (std::is_integral_v<To>) {
    return std::abs(value) < 0x1p63 ? std::llround(value) : INT64_MIN;
  } else {
    return static_cast<To>(value);
  }
}

/// The memory has room for the values in the wider of the two types.
template <class From, class To>
void convert_in_place(void* values, std::size_t count) {
  if constexpr (!std::same_as<From, To>) {
    char* const bytes = static_cast<char*>(values);
    for (std::size_t done = 0; done < count; ++done) {
      const std::size_t n = sizeof(To) < sizeof(From) ? done : count - 1 - done;
      From value;
      std::memcpy(&value, bytes + n * sizeof(From), sizeof(From));
      const auto converted = converted_number<To>(value);
      std::memcpy(bytes + n * sizeof(To), &converted, sizeof(To));
    }
  }
}

/// A single-precision build would change the larger whole numbers of a double-precision one.
void check_integers_fit(const FileReader& file, const Field& field, const void* rows,
                        std::size_t count) {
  for (std::size_t n = 0; n < count; ++n) {
    double value = 0;
    std::memcpy(&value, static_cast<const char*>(rows) + n * sizeof(value), sizeof(value));
    if (value != std::trunc(value) || static_cast<Real>(value) == value) continue;
    file.refuse(fmt::format("its integer field '{}' holds {}, which needs double precision",
                            field.name(), value));
  }
}

}  // namespace

Dataset dataset_of(const std::string& name, const Variable& variable, const BlockShape& shape,
                   NumberType type) {
  const Index3 extent = variable.extent(internal, shape);
  return {name, type, {variable.declaration().components(), extent[2], extent[1], extent[0]}};
}

Dataset dataset_of(const BlockField& field) {
  return {field.name(), NumberType::float64, {field.components()}};
}

std::vector<int> BlockRows::all_blocks() const {
  std::vector<int> blocks(mesh().blocks());
  std::iota(blocks.begin(), blocks.end(), 0);
  return blocks;
}

Real* BlockRows::make_room(std::size_t values) {
  grow_to(stream_, on_host_, "rows of a file on the host", values * sizeof(double) / sizeof(Real));
  if (!device_is_host) grow_to(stream_, on_device_, "rows of a file", values);
  return on_host_.data();
}

DatasetPart BlockRows::part(const std::string& name, const Variable& variable,
                            std::vector<int> blocks, int compression_level, NumberType type) {
  Dataset dataset = dataset_of(name, variable, mesh().block_shape(), type);
  const std::size_t width = dataset.row_values();
  const std::int64_t rows = std::ssize(blocks);
  const int series = watch_.add(variable.declaration(), type == NumberType::float32);
  const auto rows_of_batch = [this, variable, all = std::move(blocks), width, type, series](
                                 std::int64_t first, std::int64_t count) -> const void* {
    const std::span<const int> batch = std::span(all).subspan(first, count);
    Real* const values = make_room(count * width);
    for_each_stretch(batch, [&](std::size_t row, int length) {
      variable.to_rows(internal, stream_, fields_, batch[row], length, on_device() + row * width);
    });
    if (!device_is_host) copy_bytes(stream_, values, on_device(), count * width * sizeof(Real));
    const bool needs_a_look = type != NumberType::float64 ||
                              variable.declaration().properties().integer ||
                              !all_finite(stream_, on_device(), count * width);
    stream_.wait();
    if (needs_a_look) watch_.inspect(series, variable, mesh(), batch, values);
    (type == NumberType::float32 ? convert_in_place<Real, float>
     : type == NumberType::int64 ? convert_in_place<Real, std::int64_t>
                                 : convert_in_place<Real, double>)(values, count * width);
    return values;
  };
  return {std::move(dataset), rows, rows_of_batch, compression_level};
}

void BlockRows::add_block_field(FileContents& file, const BlockField& field) {
  const std::vector<Real> values = fields_.values(stream_, field);
  const Dataset dataset = dataset_of(field);
  file.add_part(dataset.name, std::vector<double>(values.begin(), values.end()), dataset.row_shape);
}

void BlockRows::load(const FileReader& file, const BlockField& field) {
  const Dataset dataset = dataset_of(field);
  const auto saved =
      file.read_part<double>(dataset.name, mesh().first_id(), mesh().blocks(), dataset.row_shape);
  file.communicator().agree(
      [&] { fields_.set_values(stream_, field, std::vector<Real>(saved.begin(), saved.end())); });
}

void BlockRows::load(const FileReader& file, const std::string& name, const Field& field,
                     const std::vector<int>& blocks, std::int64_t first_row) {
  const Variable variable(field);
  const Dataset dataset = dataset_of(name, variable, mesh().block_shape());
  const std::size_t width = dataset.row_values();
  file.read_batches(
      dataset, first_row, std::ssize(blocks),
      [&](std::int64_t, std::int64_t count) -> void* { return make_room(count * width); },
      [&](std::int64_t first, std::int64_t count) {
        const std::span<const int> batch = std::span(blocks).subspan(first, count);
        if (MESHPACK_SINGLE_PRECISION && field.properties().integer)
          check_integers_fit(file, field, on_host_.data(), count * width);
        convert_in_place<double, Real>(on_host_.data(), count * width);
        if (!device_is_host)
          copy_bytes(stream_, on_device(), on_host_.data(), count * width * sizeof(Real));
        for_each_stretch(batch, [&](std::size_t row, int length) {
          variable.from_rows(internal, stream_, fields_, batch[row], length,
                             on_device() + row * width);
        });
        stream_.wait();  // the next batch goes into the same buffer
      });
}

}  // namespace meshpack::detail

#endif
