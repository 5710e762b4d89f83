#include <algorithm>
#include <numeric>
#include <tuple>

#include <meshpack/exchange/element_holders.hpp>

namespace meshpack::detail {
namespace {

auto precedence(const BlockKey& key) {
  return std::tuple(key.level, key.position[2], key.position[1], key.position[0]);
}

/// The elements in and on `holder`, in the indices of `to`, which is at most one level apart.
Box held_by(const BlockShape& shape, const Index3& between, const BlockKey& holder,
            const BlockKey& to) {
  const int width = 1 << (1 + to.level - holder.level);  // in half blocks
  Box box = shape.interior();
  for (int axis = 0; axis < 3; ++axis) {
    if (!shape.active(axis)) continue;
    const auto start = static_cast<int>(width * holder.position[axis] - 2 * to.position[axis]);
    box.lower[axis] += start * shape.cells[axis] / 2;
    box.upper[axis] = box.lower[axis] + width * shape.cells[axis] / 2 + between[axis];
  }
  return box;
}

/// Appends the rest of `box` around a part of it, in slabs with rows as long as can be.
void append_rest(Box box, const Box& part, std::vector<Box>& rest) {
  for (int axis = 2; axis >= 0; --axis) {
    Box below = box;
    Box above = box;
    below.upper[axis] = box.lower[axis] = part.lower[axis];
    above.lower[axis] = box.upper[axis] = part.upper[axis];
    for (const Box& slab : {below, above}) {
      if (slab.size() > 0) rest.push_back(slab);
    }
  }
}

}  // namespace

void deal_out(const BlockShape& shape, Centering centering, int component, const BlockKey& to,
              std::vector<Box> wanted, std::span<const PlacedBlock> holders,
              std::vector<Share>& shares) {
  std::vector<int> order(holders.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](int n) { return precedence(holders[n].key); });
  std::vector<Box> rest;
  for (const int holder : order) {
    const Box held = held_by(shape, stagger(shape, centering, component), holders[holder].key, to);
    rest.clear();
    for (const Box& box : wanted) {
      const Box part = intersection(box, held);
      if (part.size() == 0) {
        rest.push_back(box);
        continue;
      }
      shares.push_back({holder, component, part});
      append_rest(box, part, rest);
    }
    std::swap(wanted, rest);
  }
}

Box reach_of(const BlockShape& shape, Centering centering, int component, Depth depth) {
  const Index3 between = stagger(shape, centering, component);
  const Index3 layers = depth == Depth::all         ? shape.ghosts
                        : depth == Depth::one_layer ? shape.refinement() - Index3{1, 1, 1} - between
                                                    : Index3{};
  return {shape.interior().lower - layers, shape.interior().upper + between + layers};
}

void ElementSources::add(const BlockShape& shape, const Topology::Neighbors& block,
                         Centering centering, Depth depth, TransferList* shared,
                         TransferList& direct, TransferList* prolonged) {
  const PlacedBlock to{block.id, block.key};
  holders_.assign(1, to);
  // A block's place in its parent, and two bits for what lies in each direction, fix the geometry.
  std::uint64_t signature = 0;
  for (const std::int64_t position : to.key.position.values)
    signature = 2 * signature + (position & 1);
  if (directions_.empty()) directions_ = directions_within(Reach::all, shape);
  for (const Index3& direction : directions_) {
    int kind = 0;
    block.for_each(direction, [&](int other, const BlockKey& key) {
      holders_.push_back({other, key});
      kind = 2 + key.level - to.key.level;
    });
    signature = 4 * signature + kind;
  }

  constexpr std::size_t most_remembered = 1 << 14;
  if (known_.size() > most_remembered) known_.clear();
  const auto [entry, is_new] = known_.try_emplace(signature);
  Arrangement& arrangement = entry->second;
  for (int component = 0; is_new && component < placements(centering); ++component) {
    const Box own = reach_of(shape, centering, component, Depth::none);
    std::vector<Box> ghosts;
    append_rest(reach_of(shape, centering, component, depth), own, ghosts);
    deal_out(shape, centering, component, to.key, {own}, holders_, arrangement.own);
    deal_out(shape, centering, component, to.key, ghosts, holders_, arrangement.ghosts);
  }

  for (const Share& share : arrangement.own) {
    if (shared && share.holder > 0)
      shared->add_elements(holders_[share.holder], to, share.box, share.component);
  }
  for (const Share& share : arrangement.ghosts) {
    const PlacedBlock& from = holders_[share.holder];
    TransferList* const list = from.key.level < to.key.level ? prolonged : &direct;
    if (list) list->add_elements(from, to, share.box, share.component);
  }
}

}  // namespace meshpack::detail
