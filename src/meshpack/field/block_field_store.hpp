#pragma once

#include <optional>
#include <span>
#include <vector>

#include <meshpack/exec/device_name.hpp>
#include <meshpack/field/block_field.hpp>
#include <meshpack/mesh/mesh.hpp>

namespace meshpack::detail {

/// The values of the block fields on this rank's blocks, as `[block, component]` on the device.
class BlockFieldStore {
 public:
  struct Stored {
    BlockField field;
    DeviceView<Real*> values{};  ///< it may be longer than the blocks need
    DeviceView<Real*> staged{};
    std::optional<Mesh> staged_for{};
    DeviceName name_for_checks{};
  };

  /// Collective. Hold a Turn, so that all ranks list the fields in one order.
  void add(const Stream& stream, const BlockField& field, const Mesh& mesh);

  /// Uploads a field's values on the blocks of the next mesh, and waits for the stream. They count
  /// only once they are asked for on that mesh, so a remesh that fails changes nothing.
  void stage(const Stream& stream, const BlockField& field, const Mesh& next,
             std::span<const Real> values);

  const std::vector<Stored>& all() const { return stored_; }
  /// With the values on the present mesh. Throws if the field was not added.
  const Stored& on(const Mesh& mesh, const BlockField& field);

 private:
  Stored& find(const BlockField& field);

  std::vector<Stored> stored_;
};

}  // namespace meshpack::detail
