#include <algorithm>

#include <fmt/core.h>

#include <meshpack/mesh/tree_change.hpp>

namespace meshpack::detail {
namespace {

BlockTree toggled_within_limit(const BlockTree& tree, std::span<const BlockTree::Node> nodes) {
  const std::int64_t most =
      tree.size() + (tree.siblings() - 1) * std::ranges::count(nodes, 0, &BlockTree::Node::split);
  if (most <= most_blocks) return tree.toggled(nodes);
  throw InputError(
      fmt::format("refinement asks for {} blocks; the limit is {}", most, most_blocks));
}

std::size_t splices_up_to(int id, std::span<const Splice> splices) {
  return std::ranges::upper_bound(splices, id, {}, &Splice::at) - splices.begin();
}

}  // namespace

TreeChange::TreeChange(const BlockTree& before, std::span<const BlockTree::Node> nodes)
    : tree_(toggled_within_limit(before, nodes)) {
  splices_.reserve(nodes.size());
  inverse_.reserve(nodes.size());
  int growth = 0;
  for (const BlockTree::Node& node : nodes) {
    const int removed = node.split != 0 ? before.siblings() : 1;
    const int added = before.siblings() + 1 - removed;
    splices_.push_back({node.id, removed, added});
    inverse_.push_back({node.id + growth, added, removed});
    growth += added - removed;
    refines_ = refines_ || node.split == 0;
  }
}

TreeChange::Origin TreeChange::cross(int id, Splices here, Splices there,
                                     std::size_t passed) const {
  if (passed == 0) return {id, 0};
  const Splice& last = here[passed - 1];
  const int beyond = id - last.at - last.removed;
  if (beyond >= 0) return {there[passed - 1].at + last.added + beyond, 0};
  return {there[passed - 1].at, splices_[passed - 1].removed == 1 ? 1 : -1};
}

TreeChange::Origin TreeChange::cross(int id, Splices here, Splices there) const {
  return cross(id, here, there, splices_up_to(id, here));
}

std::vector<TreeChange::Origin> TreeChange::cross_run(int first, int count, Splices here,
                                                      Splices there) const {
  std::vector<Origin> run(count);
  std::size_t passed = splices_up_to(first, here);
  for (int n = 0; n < count; ++n) {
    if (passed < here.size() && here[passed].at == first + n) ++passed;
    run[n] = cross(first + n, here, there, passed);
  }
  return run;
}

std::vector<TreeChange::Origin> TreeChange::origins(int first, int count) const {
  return cross_run(first, count, inverse_, splices_);
}

std::vector<TreeChange::Fate> TreeChange::fates(int first, int count) const {
  return cross_run(first, count, splices_, inverse_);
}

}  // namespace meshpack::detail
