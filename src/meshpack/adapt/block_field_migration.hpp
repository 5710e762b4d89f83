#pragma once

#include <optional>

#include <meshpack/field/fields.hpp>

namespace meshpack::detail {

/// Finds the values of the block fields on a mesh's successor. They are few, so they pass through
/// the host, in one message for each field to each peer.
class BlockFieldMigration {
 public:
  /// They become the fields' values if and when those move to `next`.
  /// `change` leads from the present tree to that of `next`. Collective; if there is a block field,
  /// it waits for the stream.
  void stage(const Stream& stream, Fields& fields, const Mesh& next, const TreeChange& change);

 private:
  std::optional<Communicator> messages_;  // apart from the program's own
};

}  // namespace meshpack::detail
