#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <meshpack/analysis/reduced.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/exec/memory_pool.hpp>

namespace meshpack::detail {

struct OneComponent {
  Variable variable;
  int index;

  std::string name() const { return variable.declaration().component_name(index); }
};

/// Throws an InputError for a component that does not exist, or has no values in cells.
std::vector<OneComponent> each_component(const std::vector<Components>& variables);
/// Likewise, and for a weight of more than one component.
std::optional<OneComponent> weight_component(const std::optional<Components>& weight);
/// The inputs and then their weight, if there are both.
std::vector<OneComponent> with_weight(std::vector<OneComponent> inputs,
                                      const std::optional<Components>& weight);

/// One component in the cells of a batch of blocks, on the device; or else the number 1.
struct CellValues {
  const Real* first = nullptr;
  std::int64_t block_stride = 0;

  /// `row` counts the blocks of the batch, and `cell` those of a block's interior.
  MESHPACK_INLINE double operator()(int row, int cell) const {
    return first ? first[row * block_stride + cell] : 1;
  }
};

/// Some of a rank's blocks, whose numbers are on the device.
struct BlockBatch {
  const int* blocks;
  int count;
};

/// Computes variables for a batch of blocks at a time, so that the kernels of an
/// analysis are the same for any variable, and take little memory.
class CellRows {
 public:
  /// Each variable that the components name is computed once.
  CellRows(const Stream& its_stream, MemoryPool& its_memory, Fields& fields,
           const std::vector<OneComponent>& components);

  const Mesh& mesh() const { return fields_.mesh(); }
  /// Of each of the rank's blocks, on the device.
  const BlockGeometry* geometry() const { return geometry_; }
  /// The most blocks in a batch.
  int capacity() const { return capacity_; }
  /// Of a component that it was given, in whichever batch is the present one.
  CellValues values(const std::optional<OneComponent>& component) const;

  /// Queues the values of each batch, and then visits it. The batches hold the blocks that are
  /// `wanted`, or all if that is empty.
  void for_each_batch(const std::function<bool(int)>& wanted,
                      const std::function<void(const BlockBatch&)>& visit);

  /// A copy on the device. The items are free again once it returns.
  template <class T>
  Buffer<T> upload(const std::vector<T>& items) {
    Buffer<T> copy = memory.device<T>(stream, items.size());
    copy_bytes(stream, copy.data(), items.data(), items.size() * sizeof(T));
    stream.wait();
    return copy;
  }

  const Stream stream;
  MemoryPool& memory;

 private:
  struct Source {
    Variable variable;
    std::int64_t components_before;
  };

  const Source* find(const Variable& variable) const;
  Real* rows_of(const Source& source) const;

  Fields& fields_;
  const BlockGeometry* geometry_;
  int cells_;
  int capacity_;
  std::vector<Source> sources_;
  Buffer<Real> rows_;
};

}  // namespace meshpack::detail
