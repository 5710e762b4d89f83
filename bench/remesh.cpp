// How a remesh grows with the count of blocks, on one rank, with blocks so small that the
// bookkeeping dominates.
#include <string>
#include <vector>

#include <meshpack/adapt.hpp>

#include "median_time.hpp"

namespace meshpack::bench {
namespace {

/// Refines every hundredth root block, or merges all that are finer.
std::vector<Tag> wishes(const Mesh& mesh, bool refine) {
  std::vector<Tag> tags(mesh.blocks(), refine ? Tag::keep : Tag::coarsen);
  for (int block = 0; refine && block < mesh.blocks(); block += 100) tags[block] = Tag::refine;
  return tags;
}

void measure(int blocks_per_side) {
  const Stream stream;
  const int side = 4 * blocks_per_side;
  Fields fields(
      Mesh(Communicator(),
           {.cells = {side, side, side}, .block_cells = {4, 4, 4}, .ghosts = 1, .max_level = 1}));
  const Field field = fields.add(stream, "field");
  GhostExchange ghosts(fields);
  Remesher remesher(ghosts, {.derefine_count = 0});
  const double blocks = fields.mesh().total_blocks();

  // The fill makes each remesh pay for the packs and plans that it has made stale.
  const double seconds = median_time([&] {
                           for (const bool refine : {true, false}) {
                             remesher.remesh(stream, {.tags = wishes(fields.mesh(), refine)});
                             ghosts.fill(stream, fields.neighborhood(stream, field));
                           }
                         }) /
                         2;
  const std::string prefix =
      "remesh, " + std::to_string(fields.mesh().total_blocks()) + " blocks: ";
  print_figure((prefix + "microseconds a block").c_str(), 1e6 * seconds / blocks);
  print_figure((prefix + "replicated bytes a block").c_str(),
               static_cast<double>(fields.mesh().tree(detail::internal).bytes()) / blocks);
}

}  // namespace
}  // namespace meshpack::bench

int main(int argc, char** argv) {
  const meshpack::Session session(argc, argv);
  for (const int blocks_per_side : {22, 46, 100}) meshpack::bench::measure(blocks_per_side);
}
