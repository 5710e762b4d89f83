#include <meshpack/exchange/transfer_plan.hpp>

namespace meshpack::detail {
namespace {

constexpr int cells_per_transfer = 1024;

/// How far the lower corner of `to` is above that of `from`, in cells of the finer of the two.
Index3 corner_distance(const BlockShape& shape, const BlockKey& from, const BlockKey& to) {
  const int level = max(from.level, to.level);
  Index3 distance;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t blocks = to.position[axis] * (1 << (level - to.level)) -
                                from.position[axis] * (1 << (level - from.level));
    distance[axis] = static_cast<int>(blocks) * shape.cells[axis];
  }
  return distance;
}

/// The indices on `to` of the cells that a finer block covers.
Box footprint(const BlockShape& shape, const BlockKey& finer, const BlockKey& to) {
  const Index3 distance = corner_distance(shape, finer, to);
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.lower[axis] = shape.ghosts[axis] - distance[axis] / 2;
    box.upper[axis] = box.lower[axis] + shape.cells[axis] / shape.refinement()[axis];
  }
  return box;
}

/// Gives each transfer its place in a buffer, of which `cells` are taken.
template <class Entries>
void lay_out(Entries& entries, std::int64_t& cells) {
  for (auto& entry : entries) {
    entry.transfer.buffer_offset = cells;
    cells += Box{{}, entry.transfer.extent}.size();
  }
}

template <class EntriesByRank>
TransferPlan::Messages lay_out_messages(EntriesByRank& by_rank) {
  TransferPlan::Messages messages;
  for (auto& [rank, entries] : by_rank) {
    const std::int64_t offset = messages.cells;
    lay_out(entries, messages.cells);
    messages.each.push_back({rank, offset, messages.cells - offset, {}});
  }
  return messages;
}

}  // namespace

void TransferList::add(const PlacedBlock& from, const PlacedBlock& to, const Box& box) {
  const bool finer = from.key.level > to.key.level;
  add_elements(from, to,
               finer ? intersection(box, footprint(source_.block_shape(), from.key, to.key)) : box,
               0);
}

void TransferList::add_elements(const PlacedBlock& from, const PlacedBlock& to, const Box& box,
                                int component) {
  append(from.key.level > to.key.level   ? TransferKind::restriction
         : from.key.level < to.key.level ? TransferKind::prolongation
                                         : TransferKind::copy,
         from, to, box, component);
}

void TransferList::add_flux(const PlacedBlock& from, const PlacedBlock& to, int axis, bool upper) {
  const BlockShape& shape = source_.block_shape();
  Box layer = footprint(shape, from.key, to.key);
  layer.lower[axis] = upper ? shape.interior().upper[axis] : shape.interior().lower[axis] - 1;
  layer.upper[axis] = layer.lower[axis] + 1;
  append(TransferKind::flux, from, to, layer, axis);
}

void TransferList::append(TransferKind kind, const PlacedBlock& from, const PlacedBlock& to,
                          const Box& box, int axis) {
  const bool sending = source_.owns(from.id);
  const bool receiving = destination_.owns(to.id);
  if (!sending && !receiving) return;
  std::vector<Entry>& list = !receiving ? sends_[destination_.owner(to.id)]
                             : !sending ? receives_[source_.owner(from.id)]
                                        : local_;
  const int from_block = sending ? from.id - source_.first_id() : Place::buffer;
  const int to_block = receiving ? to.id - destination_.first_id() : Place::buffer;

  const BlockShape& shape = source_.block_shape();
  const Index3 distance = corner_distance(shape, from.key, to.key);
  const Index3 to_scale = from.key.level > to.key.level ? shape.refinement() : Index3{1, 1, 1};
  const Index3 from_scale = from.key.level < to.key.level ? shape.refinement() : Index3{1, 1, 1};
  const BoxPieces pieces(box, cells_per_transfer);
  for (int n = 0; n < pieces.size(); ++n) {
    const Box piece = pieces[n];
    Index3 corner =
        distance + times(to_scale, piece.lower - shape.ghosts) + times(from_scale, shape.ghosts);
    if (kind == TransferKind::flux && piece.lower[axis] < shape.ghosts[axis]) corner[axis] += 2;
    list.push_back(
        {kind, {{from_block, corner}, {to_block, piece.lower}, piece.extent(), axis, 0}});
  }
}

void TransferPlan::rebuild(const Stream& stream, TransferList list) {
  using Entries = std::vector<TransferList::Entry>;
  sends_ = lay_out_messages(list.sends_);
  receives_ = lay_out_messages(list.receives_);
  held_cells_ = 0;
  Entries held;
  if (list.source_ != list.destination_) {
    lay_out(list.local_, held_cells_);
    held = list.local_;
    for (TransferList::Entry& entry : list.local_) entry.transfer.to.block = Place::buffer;
    for (TransferList::Entry& entry : held) entry.transfer.from.block = Place::buffer;
  }

  // Ranges are runs of one list, and learn their addresses once that is on the device.
  std::vector<Transfer> all;
  std::vector<TransferRange*> ranges;
  const auto begin_range = [&](TransferRange& range) { ranges.push_back(&(range = {})); };
  const auto extend_range = [&](const Entries& entries, std::optional<TransferKind> kind) {
    for (const TransferList::Entry& entry : entries) {
      if (kind && entry.kind != *kind) continue;
      all.push_back(entry.transfer);
      ++ranges.back()->count;
    }
  };
  for (int n = 0; n < transfer_kinds; ++n) {
    const auto kind = static_cast<TransferKind>(n);
    begin_range(local_[kind]);
    extend_range(list.local_, kind);
    begin_range(packing_[kind]);
    for (const auto& [rank, entries] : list.sends_) extend_range(entries, kind);
  }
  for (Message& message : receives_.each) {
    begin_range(message.unpacking);
    extend_range(list.receives_[message.rank], std::nullopt);
  }
  begin_range(unholding_);
  extend_range(held, std::nullopt);

  table_.assign(stream, all);
  const Transfer* next = table_.device();
  for (TransferRange* range : ranges) range->first = std::exchange(next, next + range->count);
}

}  // namespace meshpack::detail
