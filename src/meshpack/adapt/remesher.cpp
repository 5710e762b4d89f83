#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/adapt/block_field_migration.hpp>
#include <meshpack/adapt/migration.hpp>
#include <meshpack/adapt/remesher.hpp>
#include <meshpack/adapt/tagger.hpp>
#include <meshpack/mesh/invariants.hpp>
#include <meshpack/mesh/streaks.hpp>

namespace meshpack {
namespace {

/// What all ranks ask for.
struct Wishes {
  bool has_tags;  // or else no rank gave any, and all blocks are kept
  detail::Nodes splits{};
  detail::BitString coarsening;
  std::vector<double> costs{};  // empty if they are all equal
};

Wishes gather_wishes(const Mesh& mesh, const RemeshRequest& request) {
  const auto blocks = static_cast<std::size_t>(mesh.blocks());
  const bool sound =
      (request.tags.empty() || request.tags.size() == blocks) &&
      (request.costs.empty() || request.costs.size() == blocks) &&
      std::ranges::all_of(request.costs, [](double cost) { return cost > 0 && cost < 1e290; });
  const std::span<const Tag> tags = sound ? request.tags : std::span<const Tag>();
  const detail::Nodes splits = detail::splits_for(mesh, tags);
  detail::BitString coarsening(mesh.blocks());
  for (int block = 0; block < std::ssize(tags); ++block) {
    if (tags[block] == Tag::coarsen) coarsening.set(block);
  }
  std::int64_t on_any_rank[]{!sound, !request.tags.empty(), !request.costs.empty(),
                             !splits.empty()};
  mesh.communicator().all_reduce(on_any_rank, Reduction::max);
  const auto [unsound, has_tags, has_costs, has_splits] = on_any_rank;
  if (unsound != 0)
    throw Error(
        "a remesh takes one tag and one positive, finite cost for each of a rank's blocks, or "
        "none");

  Wishes all{.has_tags = has_tags != 0,
             .coarsening = has_tags != 0 ? mesh.gather(detail::internal, coarsening)
                                         : detail::BitString(mesh.total_blocks())};
  if (has_splits != 0) detail::share_nodes(mesh.communicator(), splits, all.splits);
  if (has_costs != 0) {
    std::vector<double> costs(request.costs.begin(), request.costs.end());
    costs.resize(blocks, 1);
    all.costs = mesh.communicator().all_gather<double>(costs);
  }
  return all;
}

detail::Partition partition_after(const detail::TreeChange& change,
                                  const std::vector<double>& costs, int ranks) {
  const detail::BlockTree& tree = change.tree();
  if (costs.empty()) return {tree.size(), ranks};
  std::vector<double> inherited;
  inherited.reserve(tree.size());
  for (const auto& [id, level_change] : change.origins(0, tree.size())) {
    const int count = level_change < 0 ? tree.siblings() : 1;
    inherited.push_back(std::accumulate(&costs[id], &costs[id] + count, 0.0) / count);
  }
  return {inherited, ranks};
}

bool is_worth_balancing(const Mesh& mesh, const std::vector<double>& costs) {
  return !costs.empty() &&
         detail::Partition(costs, mesh.communicator().size()).heaviest_load(costs) <=
             0.95 * mesh.partition(detail::internal).heaviest_load(costs);
}

}  // namespace

class Remesher::State {
 public:
  State(GhostExchange& ghosts, const RemeshOptions& options)
      : ghosts_(ghosts), options_(options), migration_(ghosts.exchanger(detail::internal)) {
    if (options.derefine_count < 0) throw InputError("derefine_count cannot be negative");
  }

  void add_criterion(const Criterion& criterion) { tagger_.criteria.push_back(criterion); }

  std::vector<Tag> tag(const Stream& stream, Real time, detail::Tagging tagging) {
    tags_families_ |= tagging == detail::Tagging::for_remesh;
    return tagger_.tag(stream, ghosts_, time, tagging);
  }

  bool remesh(const Stream& stream, const RemeshRequest& request) {
    const Kokkos::Profiling::ScopedRegion region("meshpack: remesh");
    const Mesh mesh = ghosts_.fields().mesh();
    Wishes wishes = gather_wishes(mesh, request);
    if (counted_mesh_ != mesh) count_from({mesh.total_blocks(), options_.derefine_count});
    // They count only once nothing can fail, so a remesh that is tried again gives the same mesh.
    detail::Streaks counted = *coarsening_streaks_;
    if (wishes.has_tags) wishes.coarsening = counted.extend(std::move(wishes.coarsening));
    const bool changed = grant(stream, mesh, wishes, request, counted);
    coarsening_streaks_ = std::move(counted);
    counted_mesh_ = ghosts_.fields().mesh();
    return changed;
  }

  std::vector<int> counters() const {
    const Mesh& mesh = ghosts_.fields().mesh();
    if (counted_mesh_ != mesh) return std::vector<int>(mesh.total_blocks());
    std::vector<int> counts = coarsening_streaks_->counts();
    if (!tags_families_) return counts;
    // Which of a family's blocks were looked at depends on the ranks; their least count does not.
    const detail::BlockTree& tree = mesh.tree(detail::internal);
    for (const int first : detail::finest_families(mesh, tree.keys())) {
      const auto family = std::span(counts).subspan(first, tree.siblings());
      std::ranges::fill(family, std::ranges::min(family));
    }
    return counts;
  }

  void set_counters(const std::vector<int>& counters) {
    if (std::ssize(counters) != ghosts_.fields().mesh().total_blocks())
      throw Error("a Remesher takes one counter for each of all blocks of its mesh");
    count_from({counters, options_.derefine_count});
  }

 private:
  void count_from(detail::Streaks streaks) {
    coarsening_streaks_ = std::move(streaks);
    counted_mesh_ = ghosts_.fields().mesh();
    refused_ = detail::BitString(counted_mesh_->total_blocks());
  }

  /// Leaves `streaks` as those of the new mesh's blocks.
  bool grant(const Stream& stream, const Mesh& mesh, const Wishes& wishes,
             const RemeshRequest& request, detail::Streaks& streaks) {
    const Communicator& ranks = mesh.communicator();
    detail::Nodes nodes = wishes.splits;
    // Blocks that may not coarsen go on wishing to, step after step; the answer is the same, and a
    // split can only forbid more.
    if (wishes.coarsening != refused_)
      detail::share_nodes(ranks, detail::merges_for(mesh, wishes.coarsening, nodes), nodes);
    if (nodes.empty() && !is_worth_balancing(mesh, wishes.costs)) {
      refused_ = wishes.coarsening;
      return false;
    }

    const detail::TreeChange change(mesh.tree(detail::internal), nodes);
    const Mesh next(mesh, change, partition_after(change, wishes.costs, ranks.size()));
    if (detail::checks_requested()) detail::check_invariants(next);
    block_field_migration_.stage(stream, ghosts_.fields(), next, change);
    migration_.run(stream, next, change, request.time, request.keep_values);
    streaks.follow(change.splices());
    refused_ = detail::BitString(next.total_blocks());
    return true;
  }

  GhostExchange& ghosts_;
  RemeshOptions options_;
  detail::Migration migration_;
  detail::BlockFieldMigration block_field_migration_;
  detail::Tagger tagger_;
  bool tags_families_ = false;
  std::optional<Mesh> counted_mesh_;
  std::optional<detail::Streaks> coarsening_streaks_;
  detail::BitString refused_;  // the last wishes to coarsen that changed nothing on that mesh
};

Remesher::Remesher(GhostExchange& ghosts, const RemeshOptions& options)
    : state_(std::make_unique<State>(ghosts, options)) {}

Remesher::~Remesher() = default;

void Remesher::add_criterion(const Criterion& criterion) { state_->add_criterion(criterion); }

std::vector<Tag> Remesher::tag(const Stream& stream, Real time) {
  return state_->tag(stream, time, detail::Tagging::each_block);
}

std::vector<Tag> Remesher::tag(detail::Internal, const Stream& stream, Real time) {
  return state_->tag(stream, time, detail::Tagging::for_remesh);
}

bool Remesher::remesh(const Stream& stream, const RemeshRequest& request) {
  return state_->remesh(stream, request);
}

bool Remesher::adapt(const Stream& stream, Real time) {
  return remesh(stream, {.tags = tag(detail::internal, stream, time), .time = time});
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

// NOLINTNEXTLINE(performance-unnecessary-value-param)
void Remesher::set_counters(std::vector<int> counters) { state_->set_counters(counters); }

}  // namespace meshpack
