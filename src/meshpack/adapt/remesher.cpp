#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include <meshpack/adapt/migration.hpp>
#include <meshpack/adapt/remesher.hpp>
#include <meshpack/mesh/invariants.hpp>

namespace meshpack {
namespace {

/// Every rank's request, for all blocks.
struct Wishes {
  std::vector<Tag> tags;
  std::vector<double> costs;  // empty if they are all equal
  bool has_tags;              // or else no rank gave any, and all blocks are kept
};

Wishes gather_wishes(const Mesh& mesh, const RemeshRequest& request) {
  const auto blocks = static_cast<std::size_t>(mesh.blocks());
  const bool sound =
      (request.tags.empty() || request.tags.size() == blocks) &&
      (request.costs.empty() || request.costs.size() == blocks) &&
      std::ranges::all_of(request.costs, [](double cost) { return cost > 0 && cost < 1e290; });
  std::int64_t on_any_rank[]{!sound, !request.tags.empty(), !request.costs.empty()};
  mesh.communicator().all_reduce(detail::internal, on_any_rank, Reduction::max);
  const auto [unsound, has_tags, has_costs] = on_any_rank;
  if (unsound != 0)
    throw Error(
        "a remesh takes one tag and one positive, finite cost for each of a rank's blocks, or "
        "none");

  std::vector<Tag> tags(request.tags.begin(), request.tags.end());
  tags.resize(blocks, Tag::keep);
  Wishes all{mesh.communicator().all_gather<Tag>(tags), {}, has_tags != 0};
  if (has_costs != 0) {
    std::vector<double> costs(request.costs.begin(), request.costs.end());
    costs.resize(blocks, 1);
    all.costs = mesh.communicator().all_gather<double>(costs);
  }
  return all;
}

std::vector<double> inherited_costs(const std::vector<double>& costs,
                                    const std::vector<int>& origins, const std::vector<Tag>& tags,
                                    int siblings) {
  std::vector<double> inherited;
  inherited.reserve(origins.size());
  for (const int origin : origins) {
    const int count = tags[origin] == Tag::coarsen ? siblings : 1;
    inherited.push_back(std::accumulate(&costs[origin], &costs[origin] + count, 0.0) / count);
  }
  return inherited;
}

}  // namespace

class Remesher::State {
 public:
  State(GhostExchange& ghosts, const RemeshOptions& options)
      : ghosts_(ghosts), options_(options), migration_(ghosts.exchanger(detail::internal)) {
    if (options.derefine_count < 0) throw InputError("derefine_count cannot be negative");
  }

  std::vector<Criterion> criteria;

  std::vector<Tag> tag(const Stream& stream, Real time) {
    Fields& fields = ghosts_.fields();
    const std::size_t blocks = fields.mesh().blocks();
    std::vector<Tag> tags(blocks, Tag::keep);
    if (criteria.empty()) return tags;

    detail::grow_to(stream, verdicts_, "verdicts", blocks);
    detail::grow_to(stream, verdicts_on_host_, "verdicts on the host", blocks);
    std::fill_n(verdicts_on_host_.data(), blocks, 0);
    detail::copy_bytes(stream, verdicts_.data(), verdicts_on_host_.data(), blocks * sizeof(int));
    std::vector<Field> filled;
    for (const Criterion& criterion : criteria) {
      const NeighborhoodPack field = fields.neighborhood(stream, criterion.field_);
      if (std::ranges::count(filled, criterion.field_) == 0) ghosts_.fill(stream, field, time);
      filled.push_back(criterion.field_);
      if (blocks == 0) continue;
      criterion.launch_(stream, {field, criterion.first_component_, criterion.thresholds_, time,
                                 verdicts_.data()});
    }
    detail::copy_bytes(stream, verdicts_on_host_.data(), verdicts_.data(), blocks * sizeof(int));
    stream.wait();
    std::transform(verdicts_on_host_.data(), verdicts_on_host_.data() + blocks, tags.begin(),
                   [](int verdict) {
                     return (verdict & detail::wants_refining) != 0 ? Tag::refine
                            : verdict != 0                          ? Tag::keep
                                                                    : Tag::coarsen;
                   });
    return tags;
  }

  bool remesh(const Stream& stream, const RemeshRequest& request) {
    const Mesh mesh = ghosts_.fields().mesh();
    Wishes wishes = gather_wishes(mesh, request);
    if (counted_mesh_ != mesh) set_counters(std::vector<int>(mesh.total_blocks()));
    // They count only once nothing can fail, so a remesh that is tried again gives the same mesh.
    std::vector<int> counted = coarsen_counts_;
    if (wishes.has_tags) hold_back_coarsening(wishes.tags, counted);
    const bool changed = grant(stream, mesh, std::move(wishes), request, counted);
    coarsen_counts_ = std::move(counted);
    counted_mesh_ = ghosts_.fields().mesh();
    return changed;
  }

  std::vector<int> counters() const {
    const Mesh& mesh = ghosts_.fields().mesh();
    return counted_mesh_ == mesh ? coarsen_counts_ : std::vector<int>(mesh.total_blocks());
  }

  void set_counters(std::vector<int> counters) {
    const Mesh& mesh = ghosts_.fields().mesh();
    if (std::ssize(counters) != mesh.total_blocks())
      throw Error("a Remesher takes one counter for each of all blocks of its mesh");
    coarsen_counts_ = std::move(counters);
    counted_mesh_ = mesh;
    refused_.clear();
  }

 private:
  /// Leaves `counters` as those of the new mesh's blocks.
  bool grant(const Stream& stream, const Mesh& mesh, Wishes wishes, const RemeshRequest& request,
             std::vector<int>& counters) {
    // Blocks that may not coarsen go on wishing to, step after step; the answer is the same.
    if (wishes.tags == refused_ && wishes.costs.empty()) return false;
    const std::vector<Tag> tags =
        detail::settle_tags(mesh.spec(), mesh.tree(detail::internal), wishes.tags);
    const bool same_blocks = std::ranges::count(tags, Tag::keep) == mesh.total_blocks();
    const int ranks = mesh.communicator().size();
    if (same_blocks && (wishes.costs.empty() ||
                        detail::Partition(wishes.costs, ranks).heaviest_load(wishes.costs) >
                            0.95 * mesh.partition(detail::internal).heaviest_load(wishes.costs))) {
      refused_ = std::move(wishes.tags);
      return false;
    }

    auto [tree, origins] = detail::apply_tags(mesh.tree(detail::internal), tags);
    detail::Partition partition =
        wishes.costs.empty()
            ? detail::Partition(tree.size(), ranks)
            : detail::Partition(inherited_costs(wishes.costs, origins, tags, tree.halves().size()),
                                ranks);
    const Mesh next(mesh, std::move(tree), std::move(partition));
    if (detail::checks_requested()) detail::check_invariants(next);
    migration_.run(stream, next, origins, request.time, request.keep_values);

    std::vector<int> counts;
    counts.reserve(origins.size());
    for (const int origin : origins)
      counts.push_back(tags[origin] == Tag::keep ? counters[origin] : 0);
    counters = std::move(counts);
    refused_.clear();
    return true;
  }

  void hold_back_coarsening(std::vector<Tag>& tags, std::vector<int>& counters) const {
    for (std::size_t id = 0; id < tags.size(); ++id) {
      int& count = counters[id];
      count = tags[id] == Tag::coarsen ? min(count + 1, options_.derefine_count) : 0;
      if (tags[id] == Tag::coarsen && count < options_.derefine_count) tags[id] = Tag::keep;
    }
  }

  GhostExchange& ghosts_;
  RemeshOptions options_;
  detail::Migration migration_;
  DeviceView<int*> verdicts_;
  PinnedView<int*> verdicts_on_host_;
  // Every rank counts for all blocks, so a count is wherever its block goes.
  std::optional<Mesh> counted_mesh_;
  std::vector<int> coarsen_counts_;
  std::vector<Tag> refused_;  // the last wishes that changed nothing on that mesh
};

Remesher::Remesher(GhostExchange& ghosts, const RemeshOptions& options)
    : state_(std::make_unique<State>(ghosts, options)) {}

Remesher::~Remesher() = default;

void Remesher::add_criterion(const Criterion& criterion) { state_->criteria.push_back(criterion); }

std::vector<Tag> Remesher::tag(const Stream& stream, Real time) {
  return state_->tag(stream, time);
}

bool Remesher::remesh(const Stream& stream, const RemeshRequest& request) {
  return state_->remesh(stream, request);
}

bool Remesher::adapt(const Stream& stream, Real time) {
  return remesh(stream, {.tags = tag(stream, time), .time = time});
}

void Remesher::refine_initially(const Stream& stream, const std::function<void()>& set_fields,
                                Real time) {
  for (bool changed = true; changed;) {
    set_fields();
    std::vector<Tag> tags = tag(stream, time);
    std::ranges::replace(tags, Tag::coarsen, Tag::keep);
    changed = remesh(stream, {.tags = tags, .time = time, .keep_values = false});
  }
}

std::vector<int> Remesher::counters() const { return state_->counters(); }

void Remesher::set_counters(std::vector<int> counters) {
  state_->set_counters(std::move(counters));
}

}  // namespace meshpack
