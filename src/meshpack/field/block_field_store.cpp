#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <meshpack/core/checks.hpp>
#include <meshpack/field/block_field_store.hpp>

namespace meshpack::detail {
namespace {

void upload_block_values(const Stream& stream, DeviceView<Real*>& to,
                         std::span<const Real> values) {
  grow_to(stream, to, "values of blocks", values.size());
  copy_bytes(stream, to.data(), values.data(), values.size_bytes());
  stream.wait();
}

}  // namespace

void BlockFieldStore::add(const Stream& stream, const BlockField& field, const Mesh& mesh) {
  Stored stored{field};
  mesh.communicator().agree([&] {
    const std::vector<Real> zeros(std::size_t{1} * mesh.blocks() * field.components());
    upload_block_values(stream, stored.values, zeros);
    if (checks_requested()) stored.name_for_checks = DeviceName(field.name());
  });
  stored_.push_back(std::move(stored));
}

void BlockFieldStore::stage(const Stream& stream, const BlockField& field, const Mesh& next,
                            std::span<const Real> values) {
  Stored& stored = find(field);
  upload_block_values(stream, stored.staged, values);
  stored.staged_for = next;
}

const BlockFieldStore::Stored& BlockFieldStore::on(const Mesh& mesh, const BlockField& field) {
  Stored& stored = find(field);
  if (stored.staged_for == mesh) {
    std::swap(stored.values, stored.staged);
    stored.staged_for.reset();
  }
  return stored;
}

BlockFieldStore::Stored& BlockFieldStore::find(const BlockField& field) {
  const auto found = std::ranges::find(stored_, field, &Stored::field);
  if (found != stored_.end()) return *found;
  throw Error(
      fmt::format("block field '{}' has no storage here; pass it to Fields::add", field.name()));
}

}  // namespace meshpack::detail
