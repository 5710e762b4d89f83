#pragma once

#include <vector>

#include <meshpack/exec/device_name.hpp>
#include <meshpack/exec/table.hpp>
#include <meshpack/field/field.hpp>
#include <meshpack/mesh/mesh.hpp>

namespace meshpack::detail {

/// Follows what one field's ghosts hold, in a program that has checked files. Only `follow` and the
/// destructor wait for the device, so the rest can be recorded.
class GhostWatch {
 public:
  /// The field's storage on one block.
  struct Storage {
    Real* values;
    int block;
    bool unfilled;  ///< whether its ghosts have just lost their meaning
  };

  GhostWatch(const Stream& stream, Field field);
  /// Audits once more, after the work of all streams.
  ~GhostWatch();
  GhostWatch(const GhostWatch&) = delete;
  GhostWatch& operator=(const GhostWatch&) = delete;

  /// Watches this storage from now on, and marks its unfilled ghosts.
  void follow(const Stream& stream, const Mesh& mesh, const std::vector<Storage>& storage);
  /// Queues a kernel that ends the program if a ghost that was never filled has been read.
  void audit(const Stream& stream) const;

  /// Call these before the ghosts are written.
  void note_fill(const Stream& stream) const;
  void note_shared_fluxes(const Stream& stream) const;

  /// On the device.
  const char* name() const { return name_.get(); }
  const int* fluxes_shared() const { return fluxes_shared_.data(); }

 private:
  template <class Visit>
  void for_each_ghost(const Stream& stream, const char* label, const Visit& visit) const;

  Field field_;
  BlockShape shape_{};
  int first_id_ = 0;
  DeviceName name_;
  Table<Storage> storage_{"watched storage"};
  DeviceView<int*> fluxes_shared_;
};

}  // namespace meshpack::detail
