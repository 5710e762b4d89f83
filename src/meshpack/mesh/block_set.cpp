#include <algorithm>

#include <meshpack/comm/turn.hpp>
#include <meshpack/exec/table.hpp>
#include <meshpack/mesh/block_set.hpp>
#include <meshpack/mesh/poles.hpp>
#include <meshpack/mesh/refinement.hpp>

namespace meshpack {
namespace {

/// Joins the ranks' blocks, and adds the rest of their rings, whose ghosts they need. Collective.
detail::BitString gather_whole_rings(const Mesh& mesh, detail::BitString own) {
  detail::BitString all = mesh.gather(detail::internal, own);
  if (!detail::has_poles(mesh.spec())) return all;
  for (const detail::Ring& ring : detail::rings_of(mesh)) {
    if (std::ranges::none_of(ring.ids, [&](int id) { return all[id]; })) continue;
    for (const int id : ring.ids) {
      if (mesh.owns(id)) own.set(id - mesh.first_id());
    }
  }
  return mesh.gather(detail::internal, own);
}

}  // namespace

struct BlockSet::Data {
  Mesh mesh;
  detail::BitString chosen;
  std::vector<int> blocks{};
  detail::Table<int> on_device{"block set"};
  std::shared_ptr<const detail::SharedSet> shared{};
};

BlockSet::BlockSet(const Mesh& mesh, const std::function<bool(int)>& chosen)
    : data_(new Data{mesh, detail::BitString(mesh.blocks())}) {
  for (int block = 0; block < mesh.blocks(); ++block) {
    if (!chosen(block)) continue;
    data_->chosen.set(block);
    data_->blocks.push_back(block);
  }
}

BlockSet BlockSet::on_level(const Mesh& mesh, int level) {
  return {mesh, [&](int block) { return mesh.key(mesh.first_id() + block).level == level; }};
}

BlockSet BlockSet::in_region(const Mesh& mesh, const Vec<3>& lower, const Vec<3>& upper) {
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh.spec().active(axis) && !(lower[axis] < upper[axis]))
      throw Error("the upper corner of a BlockSet's region must be above the lower one");
  }
  return {mesh, [&](int block) {
            return detail::overlaps(mesh.spec(), mesh.key(mesh.first_id() + block), lower, upper);
          }};
}

const Mesh& BlockSet::mesh() const { return data_->mesh; }

std::span<const int> BlockSet::blocks() const { return data_->blocks; }

bool BlockSet::contains(int block) const {
  return block >= 0 && block < data_->chosen.size() && data_->chosen[block];
}

const Mesh& BlockSet::common_mesh(const BlockSet& other) const {
  if (mesh() == other.mesh()) return mesh();
  throw Error("these BlockSets are of different meshes; make them again after a remesh");
}

BlockSet BlockSet::operator|(const BlockSet& other) const {
  return {common_mesh(other), [&](int block) { return contains(block) || other.contains(block); }};
}

BlockSet BlockSet::operator&(const BlockSet& other) const {
  return {common_mesh(other), [&](int block) { return contains(block) && other.contains(block); }};
}

BlockSet BlockSet::operator-(const BlockSet& other) const {
  return {common_mesh(other), [&](int block) { return contains(block) && !other.contains(block); }};
}

const int* BlockSet::on_device(detail::Internal, const Stream& stream) const {
  if (data_->on_device.size() == data_->blocks.size()) {
    data_->on_device.make_visible(stream);
  } else {
    data_->on_device.assign(stream, data_->blocks);
  }
  return data_->on_device.device();
}

std::shared_ptr<const detail::SharedSet> BlockSet::shared(detail::Internal) const {
  using namespace detail;
  // Tasks may share a set, so whether it is gathered is certain only during a turn.
  const Turn turn(mesh().communicator());
  if (data_->shared) return data_->shared;
  BitString members = gather_whole_rings(mesh(), data_->chosen);
  BitString with_coarser(mesh().blocks());
  const std::vector<Index3> directions = directions_within(Reach::all, mesh().block_shape());
  for (int block = 0; block < mesh().blocks(); ++block) {
    const Topology::Neighbors around = mesh().topology(internal).around(mesh().first_id() + block);
    if (members[around.id]) with_coarser.set(block);
    for (const Index3& direction : directions) {
      if (around.contact(direction) != Contact::finer) continue;
      around.for_each(direction, [&](int finer, const BlockKey&) {
        if (members[finer]) with_coarser.set(block);
      });
    }
  }
  data_->shared = std::make_shared<SharedSet>(
      SharedSet{mesh(), std::move(members), gather_whole_rings(mesh(), with_coarser)});
  return data_->shared;
}

}  // namespace meshpack
