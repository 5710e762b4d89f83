#include <algorithm>
#include <map>
#include <set>

#include <meshpack/exchange/axis_elements.hpp>
#include <meshpack/exec/memory.hpp>

namespace meshpack::detail {
namespace {

/// The component whose elements lie in the axis.
int component_in_axis(const PoleAxes& axes, Centering centering) {
  return centering == Centering::face ? axes.normal : axes.along;
}

/// The edges in the axis, or the faces next to it. The next block along φ has the last edges.
Box slab_of(const BlockShape& shape, const PoleAxes& axes, Centering centering, bool upper) {
  const int depth = centering == Centering::face ? 1 : 0;
  Box slab = shape.interior();
  slab.lower[axes.normal] =
      upper ? slab.upper[axes.normal] - depth : slab.lower[axes.normal] + depth;
  slab.upper[axes.normal] = slab.lower[axes.normal] + 1;
  return slab;
}

/// As the boundary "polar" has it.
Real sign_across_axis(const Field& field, int component, const PoleAxes& axes) {
  const std::vector<Index3>& parity = field.properties().parity;
  int sign = parity.empty() ? 1 : parity[component][axes.normal] * parity[component][axes.azimuth];
  for (const int first : field.original().properties().vectors) {
    if (component == first + axes.normal || component == first + axes.azimuth) sign = -sign;
  }
  return static_cast<Real>(sign);
}

}  // namespace

/// A thread sets one variable of one block, at one place along the axis.
struct SetAxisElements {
  Pack pack;
  int variable;
  Real sign;
  Axis normal;
  Axis azimuth;
  Axis along;
  const AxisPlan::Member* members;
  const int* places;
  const Real* gathered;

  MESHPACK_INLINE void operator()(std::int64_t thread) const {
    const BlockShape& shape = pack.shape();
    const int width = dot(shape.cells, 1 * azimuth);
    const int length = dot(shape.cells, 1 * along);
    const AxisPlan::Member member = members[thread / length];
    const Index3 offset = static_cast<int>(thread % length) * along;
    const Index3 extent = width * azimuth + length * along + 1 * normal;
    const Index3 strides{1, extent[0], extent[0] * extent[1]};
    // Of the n-th cell along φ in the whole ring.
    const auto value = [&](int n) {
      const std::ptrdiff_t slab = places[member.ring + n / width];
      return gathered[(slab * variables_per_transfer(pack) + variable / 3) * width * length +
                      dot(offset + n % width * azimuth, strides)];
    };
    const int all = member.count * width;
    const Cell first{member.block, shape.ghosts + offset +
                                       (member.upper ? dot(shape.cells, 1 * normal) : 0) * normal};
    if (pack.centering() == Centering::face) {
      for (int k = 0; k < width; ++k) {
        const int own = member.turn * width + k;
        pack(first + k * azimuth, variable) =
            Real(0.5) * (value(own) + sign * value((own + all / 2) % all));
      }
      return;
    }
    // Differences come first, so that the mean of equal values is exact.
    const Real reference = value(0);
    Real sum = 0;
    for (int n = 1; n < all; ++n) sum += value(n) - reference;
    for (int k = 0; k <= width; ++k) pack(first + k * azimuth, variable) = reference + sum / all;
  }
};

void AxisPlan::rebuild(const Stream& stream, const Mesh& mesh, Centering centering,
                       std::span<const Ring> rings) {
  if (placements(centering) == 1) return;
  const PoleAxes axes(mesh.spec());
  slab_size_ = slab_of(mesh.block_shape(), axes, centering, false).size();

  std::vector<Member> members;
  std::map<int, std::vector<int>> wanted_by;  // for each other rank, some members
  std::map<int, std::vector<int>> held_by;    // and some entries of `places`
  std::vector<int> places;
  for (const Ring& ring : rings) {
    const auto start = static_cast<int>(places.size());
    const auto count = static_cast<int>(ring.ids.size());
    places.resize(start + count);
    std::set<int> others;
    for (int turn = 0; turn < count; ++turn) {
      if (mesh.owns(ring.ids[turn])) continue;
      others.insert(mesh.owner(ring.ids[turn]));
      held_by[mesh.owner(ring.ids[turn])].push_back(start + turn);
    }
    for (int turn = 0; turn < count; ++turn) {
      if (!mesh.owns(ring.ids[turn])) continue;
      places[start + turn] = static_cast<int>(members.size());
      for (const int rank : others) wanted_by[rank].push_back(places[start + turn]);
      members.push_back({ring.ids[turn] - mesh.first_id(), start, count, turn, ring.upper});
    }
  }

  std::vector<Transfer> transfers;
  const auto add_transfer = [&](const Member& member, std::int64_t place) {
    const Box slab = slab_of(mesh.block_shape(), axes, centering, member.upper);
    transfers.push_back({{member.block, slab.lower},
                         {Place::buffer, {}},
                         slab.extent(),
                         component_in_axis(axes, centering),
                         place * slab_size_});
  };
  const auto own = static_cast<int>(members.size());
  for (const Member& member : members) add_transfer(member, std::ssize(transfers));
  sends_.clear();
  for (const auto& [rank, wanted] : wanted_by) {
    sends_.push_back({rank, static_cast<int>(wanted.size())});
    for (const int member : wanted) add_transfer(members[member], std::ssize(transfers) - own);
  }
  receives_.clear();
  int next = own;
  for (const auto& [rank, held] : held_by) {
    receives_.push_back({rank, static_cast<int>(held.size())});
    for (const int entry : held) places[entry] = next++;
  }

  transfers_.assign(stream, transfers);
  keeping_ = range_of(std::span(transfers).first(own), transfers_.device());
  packing_ = range_of(std::span(transfers).subspan(own), transfers_.device() + own);
  members_.assign(stream, members);
  places_.assign(stream, places);
}

void AxisPlan::make_visible(const Stream& stream) const {
  transfers_.make_visible(stream);
  members_.make_visible(stream);
  places_.make_visible(stream);
}

void AxisMeans::reserve(const Stream& stream, const AxisPlan& plan, int variables) {
  plan_ = &plan;
  slab_values_ = std::size_t{1} * plan.slab_size_ * variables;
  const auto in_bytes = [&](const std::vector<AxisPlan::Message>& messages) {
    std::vector<Transport::Message> sized;
    sized.reserve(messages.size());
    for (const auto& [rank, slabs] : messages)
      sized.push_back({rank, slabs * slab_values_ * sizeof(Real)});
    return sized;
  };
  transport_.reserve(stream, in_bytes(plan.sends_), in_bytes(plan.receives_));
  grow_to(stream, gathered_, "slabs round an axis", plan.places_.size() * slab_values_);
}

Task<> AxisMeans::gather(const Stream& stream, const Pack& pack) {
  copy_transfers(stream, plan_->keeping_, {pack, gathered_.data()});
  if (transport_.idle()) co_return;
  copy_transfers(stream, plan_->packing_,
                 {pack, reinterpret_cast<Real*>(transport_.begin(stream))});
  transport_.send(stream);
  while (!transport_.try_post()) co_await transport_.written();
  Real* next = gathered_.data() + plan_->members_.size() * slab_values_;
  for (int message = 0; message < std::ssize(plan_->receives_); ++message) {
    co_await transport_.arrival(message);
    const std::size_t values = plan_->receives_[message].slabs * slab_values_;
    copy_bytes(stream, next, transport_.take(stream, message), values * sizeof(Real));
    next += values;
  }
  for (Request& request : transport_.close(stream)) co_await request;
}

Task<> AxisMeans::run(const Stream& stream, const Pack& pack) {
  if (plan_->members_.size() == 0) co_return;
  co_await gather(stream, pack);
  const PoleAxes axes(pack.mesh().spec());
  const auto threads =
      static_cast<std::int64_t>(plan_->members_.size()) * pack.shape().cells[axes.along];
  for (const Field& field : pack.fields()) {
    if (field.properties().integer) continue;
    for (int n = component_in_axis(axes, pack.centering()); n < field.components(); n += 3) {
      launch(stream, "meshpack: means round an axis", threads,
             SetAxisElements{pack, pack.variable(field) + n, sign_across_axis(field, n, axes),
                             static_cast<Axis>(axes.normal), static_cast<Axis>(axes.azimuth),
                             static_cast<Axis>(axes.along), plan_->members_.device(),
                             plan_->places_.device(), gathered_.data()});
    }
  }
}

}  // namespace meshpack::detail
