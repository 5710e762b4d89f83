// How a rank's time in a remesh grows with the count of all blocks, while it has 1,000 of its own.
// The other ranks are simulated: what they would send is ready beforehand, and no message moves.
#include <string>
#include <vector>

#include <meshpack/adapt.hpp>
#include <meshpack/exchange/ghost_plan.hpp>
#include <meshpack/mesh/streaks.hpp>

#include "median_time.hpp"

namespace meshpack::bench {
namespace {

using detail::internal;

constexpr int own_blocks = 1000;
constexpr RemeshOptions options;
constexpr detail::GhostScope scope{Reach::faces, true};

MeshSpec cube_of_blocks(int blocks_per_side) {
  const int side = 8 * blocks_per_side;
  MeshSpec spec{.cells = {side, side, side}, .block_cells = {8, 8, 8}, .max_level = 1};
  spec.boundaries.fill({"periodic", "periodic"});
  return spec;
}

/// Refines every hundredth root block, or merges all that are finer.
std::vector<Tag> wishes(const Mesh& mesh, bool refine) {
  std::vector<Tag> tags(mesh.blocks(), refine ? Tag::keep : Tag::coarsen);
  for (int block = 0; refine && block < mesh.blocks(); block += 100) tags[block] = Tag::refine;
  return tags;
}

/// A real remesh of a rank that is alone, with a field of five components. The fill makes it pay
/// for the packs and plans that it has made stale.
double seconds_alone() {
  const Stream stream;
  Fields fields(Mesh(Communicator(), cube_of_blocks(10)));
  const Field field = fields.add(stream, "field", {.components = 5});
  GhostExchange ghosts(fields);
  Remesher remesher(ghosts, {.derefine_count = 0});
  return 0.5 * median_time([&] {
           for (const bool refine : {true, false}) {
             remesher.remesh(stream, {.tags = wishes(fields.mesh(), refine)});
             ghosts.fill(stream, fields.neighborhood(stream, field));
           }
         });
}

/// The first rank's part in settling one remesh, and in patching its topology and its ghost plan.
class FirstRank {
 public:
  FirstRank(const Mesh& whole, int ranks, bool refine)
      : ranks_(ranks),
        mesh_(whole, whole.tree(internal), {whole.total_blocks(), ranks}),
        tags_(wishes(mesh_, refine)),
        willing_(whole.total_blocks()),
        streaks_(std::vector(whole.total_blocks(), options.derefine_count),
                 options.derefine_count) {
    for (int id = 0; !refine && id < whole.total_blocks(); ++id) willing_.set(id);
    all_nodes_ = refine ? detail::splits_for(whole, wishes(whole, true))
                        : detail::merges_for(whole, willing_, {});
  }

  const detail::Nodes& all_nodes() const { return all_nodes_; }

  void prepare(const Stream& stream) { plan_.rebuild(stream, mesh_, scope, nullptr, false); }

  void remesh(const Stream& stream) {
    detail::BitString gathered(mesh_.total_blocks());
    const detail::Partition& runs = mesh_.partition(internal);
    for (int rank = 0; rank < ranks_; ++rank)
      gathered.include(runs.first(rank), willing_.words().data(), 0, runs.count(rank));
    detail::Streaks streaks = streaks_;
    detail::merges_for(mesh_, streaks.extend(gathered), detail::splits_for(mesh_, tags_));
    detail::Nodes nodes;
    detail::share_nodes(mesh_.communicator(), all_nodes_, nodes);
    const detail::TreeChange change(mesh_.tree(internal), nodes);
    const Mesh next(mesh_, change, {change.tree().size(), ranks_});
    streaks.follow(change.splices());
    plan_.rebuild(stream, next, scope, nullptr, true);
  }

 private:
  int ranks_;
  Mesh mesh_;
  std::vector<Tag> tags_;
  detail::BitString willing_;
  detail::Streaks streaks_;
  detail::Nodes all_nodes_;
  detail::GhostPlan plan_;
};

double seconds_of_bookkeeping(int blocks_per_side) {
  const Stream stream;
  const Mesh roots(Communicator(), cube_of_blocks(blocks_per_side));
  const int ranks = (roots.total_blocks() + own_blocks / 2) / own_blocks;
  FirstRank refining(roots, ranks, true);
  const detail::TreeChange change(roots.tree(internal), refining.all_nodes());
  const Mesh refined(roots, change, {change.tree().size(), 1});
  FirstRank merging(refined, ranks, false);
  double seconds = 0;
  for (FirstRank* rank : {&refining, &merging})
    seconds += 0.5 * median_time([&] { rank->prepare(stream); }, [&] { rank->remesh(stream); });
  const std::string prefix = std::to_string(roots.total_blocks()) + " blocks in all: ";
  print_figure((prefix + "bookkeeping, ms").c_str(), 1e3 * seconds);
  print_figure((prefix + "replicated bytes a block").c_str(),
               static_cast<double>(change.tree().bytes()) / change.tree().size());
  return seconds;
}

}  // namespace
}  // namespace meshpack::bench

int main(int argc, char** argv) {
  using namespace meshpack::bench;
  const meshpack::Session session(argc, argv);
  const double alone = seconds_alone();
  print_figure("a whole remesh of 1000 blocks, ms", 1e3 * alone);
  const double local = alone - seconds_of_bookkeeping(10);
  const double among_few = local + seconds_of_bookkeeping(22);
  seconds_of_bookkeeping(46);
  const double among_many = local + seconds_of_bookkeeping(100);
  print_figure("a rank's remesh, from 1e4 to 1e6 blocks in all: growth", among_many / among_few);
}
