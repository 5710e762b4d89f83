#include <meshpack/exchange/transfer_plan.hpp>

namespace meshpack::detail {

void TransferList::start(const Mesh& source, const Mesh& destination) {
  source_ = &source;
  destination_ = &destination;
  shape_ = source.block_shape();
  refinement_ = shape_.refinement();
  for (int axis = 0; axis < 3; ++axis) half_block_[axis] = shape_.cells[axis] / refinement_[axis];
  std::swap(local_, earlier_);
  passed_ = {};
  for (std::vector<Transfer>& transfers : local_.by_kind) transfers.clear();
  local_.cells = 0;
  sends_.clear();
  receives_.clear();
}

void TransferList::carry_over(int first, int last, std::span<const int> successors) {
  for (int kind = 0; kind < transfer_kinds; ++kind) {
    const std::vector<Transfer>& earlier = earlier_.by_kind[kind];
    std::size_t& n = passed_[kind];
    for (; n < earlier.size() && earlier[n].to.block < last; ++n) {
      if (earlier[n].to.block < first) continue;
      Transfer& transfer = local_.by_kind[kind].emplace_back(earlier[n]);
      transfer.from.block = successors[earlier[n].from.block];
      transfer.to.block = successors[earlier[n].to.block];
    }
  }
}

/// How far the lower corner of `to` is above that of `from`, in cells of the finer of the two.
Index3 TransferList::corner_distance(const BlockKey& from, const BlockKey& to) const {
  const int to_scale = from.level > to.level ? 2 : 1;
  const int from_scale = from.level < to.level ? 2 : 1;
  Index3 distance;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t blocks = to.position[axis] * to_scale - from.position[axis] * from_scale;
    distance[axis] = static_cast<int>(blocks) * shape_.cells[axis];
  }
  return distance;
}

/// The indices on `to` of the cells that a finer block covers.
Box TransferList::footprint(const BlockKey& finer, const BlockKey& to) const {
  const Index3 distance = corner_distance(finer, to);
  const Index3 lower = shape_.ghosts - Index3{distance[0] / 2, distance[1] / 2, distance[2] / 2};
  return {lower, lower + half_block_};
}

void TransferList::add(const PlacedBlock& from, const PlacedBlock& to, const Box& box) {
  const bool finer = from.key.level > to.key.level;
  add_elements(from, to, finer ? intersection(box, footprint(from.key, to.key)) : box, 0);
}

void TransferList::add_elements(const PlacedBlock& from, const PlacedBlock& to, const Box& box,
                                int component) {
  append(from.key.level > to.key.level   ? TransferKind::restriction
         : from.key.level < to.key.level ? TransferKind::prolongation
                                         : TransferKind::copy,
         from, to, box, component);
}

void TransferList::add_shifted(int from, int to, const Box& box, int component,
                               const Index3& shift) {
  append(TransferKind::copy, {from, {}}, {to, {}}, box, component, shift);
}

void TransferList::add_flux(const PlacedBlock& from, const PlacedBlock& to, int axis, bool upper) {
  Box layer = footprint(from.key, to.key);
  layer.lower[axis] = upper ? shape_.interior().upper[axis] : shape_.ghosts[axis] - 1;
  layer.upper[axis] = layer.lower[axis] + 1;
  append(TransferKind::flux, from, to, layer, axis);
}

void TransferList::append(TransferKind kind, const PlacedBlock& from, const PlacedBlock& to,
                          const Box& box, int axis, const Index3& shift) {
  const bool sending = source_->owns(from.id);
  const bool receiving = destination_->owns(to.id);
  if ((!sending && !receiving) || box.size() == 0) return;
  Route& route = !receiving ? sends_[destination_->owner(to.id)]
                 : !sending ? receives_[source_->owner(from.id)]
                            : local_;
  const int from_block = sending ? from.id - source_->first_id() : Place::buffer;
  const int to_block = receiving ? to.id - destination_->first_id() : Place::buffer;

  const Index3 to_scale = from.key.level > to.key.level ? refinement_ : Index3{1, 1, 1};
  const Index3 from_scale = from.key.level < to.key.level ? refinement_ : Index3{1, 1, 1};
  const Index3 origin =
      corner_distance(from.key, to.key) + times(from_scale, shape_.ghosts) + shift;
  const auto append_piece = [&](const Box& piece) {
    Index3 corner = origin + times(to_scale, piece.lower - shape_.ghosts);
    if (kind == TransferKind::flux && piece.lower[axis] < shape_.ghosts[axis]) corner[axis] += 2;
    route.by_kind[static_cast<int>(kind)].push_back(
        {{from_block, corner}, {to_block, piece.lower}, piece.extent(), axis, route.cells});
    route.cells += piece.size();
  };
  constexpr int cells_per_transfer = 1024;
  if (box.size() <= cells_per_transfer) return append_piece(box);
  const BoxPieces pieces(box, cells_per_transfer);
  for (int n = 0; n < pieces.size(); ++n) append_piece(pieces[n]);
}

TransferList& TransferPlan::draft(const Mesh& source, const Mesh& destination) {
  list_.start(source, destination);
  return list_;
}

void TransferPlan::upload(const Stream& stream) {
  using Route = TransferList::Route;
  const auto count = [](const Route& route) {
    std::size_t transfers = 0;
    for (const std::vector<Transfer>& of_kind : route.by_kind) transfers += of_kind.size();
    return transfers;
  };
  const bool holds = *list_.source_ != *list_.destination_;
  std::size_t size = (holds ? 2 : 1) * count(list_.local_);
  const auto list_messages = [&](const std::map<int, Route>& routes) {
    std::vector<Message> messages;
    for (const auto& [rank, route] : routes) {
      messages.push_back({rank, route.cells, {}});
      size += count(route);
    }
    return messages;
  };
  sends_ = list_messages(list_.sends_);
  receives_ = list_messages(list_.receives_);
  held_cells_ = holds ? list_.local_.cells : 0;
  packing_ = local_ = {};
  unholding_ = {};

  // Ranges are runs of one list, and learn their addresses once that is on the device.
  std::vector<TransferRange*> ranges;
  table_.write(stream, size, [&](Transfer* next) {
    Transfer* start = next;
    const auto put = [&](const std::vector<Transfer>& transfers) {
      const std::span copies(next, transfers.size());
      next = std::ranges::copy(transfers, next).out;
      return copies;
    };
    const auto end_range = [&](TransferRange& range) {
      ranges.push_back(&(range = range_of({std::exchange(start, next), next}, nullptr)));
    };
    for (int kind = 0; kind < transfer_kinds; ++kind) {
      const std::span copies = put(list_.local_.by_kind[kind]);
      for (Transfer& transfer : copies.first(holds ? copies.size() : 0))
        transfer.to.block = Place::buffer;
      end_range(local_[static_cast<TransferKind>(kind)]);
      std::int64_t cells_before = 0;
      for (const auto& [rank, route] : list_.sends_) {
        for (Transfer& transfer : put(route.by_kind[kind])) transfer.buffer_offset += cells_before;
        cells_before += route.cells;
      }
      end_range(packing_[static_cast<TransferKind>(kind)]);
    }
    for (Message& message : receives_) {
      for (const std::vector<Transfer>& of_kind : list_.receives_[message.rank].by_kind)
        put(of_kind);
      end_range(message.unpacking);
    }
    for (int kind = 0; kind < transfer_kinds && holds; ++kind) {
      for (Transfer& transfer : put(list_.local_.by_kind[kind]))
        transfer.from.block = Place::buffer;
    }
    end_range(unholding_);
  });
  const Transfer* next = table_.device();
  for (TransferRange* range : ranges) range->first = std::exchange(next, next + range->count);
}

}  // namespace meshpack::detail
