#include <fmt/core.h>

#include <meshpack/field/pack.hpp>

namespace meshpack {

Pack Pack::partition(int first, int count) const {
  if (first < 0 || count < 0 || count > mesh().blocks() - first) {
    throw Error(fmt::format("a partition of {} blocks from block {} does not fit this rank's {}",
                            count, first, mesh().blocks()));
  }
  Pack part = lease_.origin().set ? with_set({}) : *this;
  part.first_block_ = first;
  part.blocks_ = count;
  return part;
}

Pack Pack::on(const Stream& stream, const BlockSet& blocks) const {
  if (blocks.mesh() != mesh())
    throw Error("this BlockSet is of another mesh than the pack; make it again after a remesh");
  Pack part = with_set(blocks);
  part.chosen_ = blocks.on_device(detail::internal, stream);
  part.first_block_ = blocks.blocks().empty() ? 0 : blocks.blocks().front();
  part.blocks_ = static_cast<int>(blocks.blocks().size());
  return part;
}

Pack Pack::with_set(const std::optional<BlockSet>& blocks) const {
  detail::PackOrigin origin = lease_.origin();
  origin.set = blocks;
  Pack part = *this;
  part.lease_ = detail::PackLease(std::move(origin));
  part.chosen_ = nullptr;
  return part;
}

int Pack::variable(const Field& field) const {
  int first = 0;
  for (const Field& packed : fields()) {
    if (packed == field) return first;
    first += packed.components();
  }
  throw Error(fmt::format("field '{}' is not in this pack", field.name()));
}

}  // namespace meshpack
