#pragma once

#include <string>
#include <vector>

#include <meshpack/file/file_contents.hpp>
#include <meshpack/file/value_watch.hpp>

namespace meshpack::detail {

class FileReader;

/// Moves variables between the device and datasets that have a row for each block, a batch at a
/// time and through one buffer. `fields` must outlive it, and it must outlive the parts it makes.
class BlockRows {
 public:
  BlockRows(const Stream& stream, Fields& fields) : stream_(stream), fields_(fields) {}
  BlockRows(const BlockRows&) = delete;
  BlockRows& operator=(const BlockRows&) = delete;

  const Mesh& mesh() const { return fields_.mesh(); }
  /// It has seen the values of every part that was written.
  ValueWatch& watch() { return watch_; }
  /// The numbers of this rank's blocks.
  std::vector<int> all_blocks() const;

  /// The values on some of this rank's blocks, given in rising order, as float64, float32 or int64.
  DatasetPart part(const std::string& name, const Variable& variable, std::vector<int> blocks,
                   int compression_level, NumberType type = NumberType::float64);
  /// A block field's values on all of them, as float64. Waits for the stream.
  void add_block_field(FileContents& file, const BlockField& field);

  /// Sets a field on such blocks from the rows that start at `first_row`. Collective.
  void load(const FileReader& file, const std::string& name, const Field& field,
            const std::vector<int>& blocks, std::int64_t first_row);
  /// The same for a block field, on all of them.
  void load(const FileReader& file, const BlockField& field);

 private:
  Real* make_room(std::size_t values);
  Real* on_device() const { return device_is_host ? on_host_.data() : on_device_.data(); }

  Stream stream_;
  Fields& fields_;
  ValueWatch watch_;
  DeviceView<Real*> on_device_;
  PinnedView<Real*> on_host_;
};

/// The dataset that holds a variable: `[blocks, components, nz, ny, nx]`. Its type does not depend
/// on Real, so every build reads every checkpoint.
Dataset dataset_of(const std::string& name, const Variable& variable, const BlockShape& shape,
                   NumberType type = NumberType::float64);
/// That of a block field: `[blocks, components]`.
Dataset dataset_of(const BlockField& field);

}  // namespace meshpack::detail
