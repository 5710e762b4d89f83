#include <algorithm>
#include <numeric>

#include "adaptive.hpp"
#include "support/meshes.hpp"
#include "support/messages.hpp"

namespace meshpack::test {
namespace {

bool block_lies_in(BlockKey inner, const BlockKey& outer) {
  while (inner.level > outer.level) inner = inner.parent();
  return inner == outer;
}

/// What a remesh should leave of two components on all blocks, found by comparing all pairs.
std::vector<Real> plainly_inherited(const Mesh& before, const std::vector<Real>& values,
                                    const Mesh& after, BlockMerge merge) {
  const int siblings = Box{{}, before.block_shape().refinement()}.size();
  std::vector<Real> inherited;
  for (int n = 0; n < 2 * after.total_blocks(); ++n) {
    const BlockKey& key = after.key(n / 2);
    std::vector<Real> sources;
    for (int id = 0; id < before.total_blocks(); ++id) {
      const Real value = values[2 * id + n % 2];
      if (block_lies_in(before.key(id), key)) {
        sources.push_back(value);
      } else if (block_lies_in(key, before.key(id))) {
        sources.push_back(merge == BlockMerge::sum ? value / siblings : value);
      }
    }
    const Real sum = std::accumulate(sources.begin(), sources.end(), Real{0});
    const Real by_merge[] = {sum / std::ssize(sources), sum, std::ranges::min(sources),
                             std::ranges::max(sources)};
    inherited.push_back(by_merge[static_cast<int>(merge)]);
  }
  return inherited;
}

std::vector<Real> all_block_values(Adaptive& run, const BlockField& field) {
  return run.fields.mesh().communicator().all_gather<Real>(run.fields.values(run.stream, field));
}

void set_block_values(Adaptive& run, const BlockField& field, const std::vector<Real>& all) {
  const Mesh& mesh = run.fields.mesh();
  run.fields.set_values(run.stream, field,
                        std::span(all).subspan(mesh.first_id() * field.components(),
                                               mesh.blocks() * field.components()));
}

TEST(BlockFieldRemesh, EachMergeDoesWhatAPlainSearchDoes) {
  std::mt19937 random(21);
  int coarsenings = 0;
  for (int trial = 0; trial < 6; ++trial) {
    MeshSpec spec = random_spec(random, {"periodic", "outflow"}, 2);
    spec.regions.clear();
    Adaptive run(Communicator::world(), spec);
    for (const BlockMerge merge :
         {BlockMerge::mean, BlockMerge::sum, BlockMerge::min, BlockMerge::max})
      run.fields.add(run.stream, BlockField(std::to_string(static_cast<int>(merge)), merge, 2));
    for (int round = 0; round < 8; ++round) {
      SCOPED_TRACE(testing::Message() << "trial " << trial << ", round " << round);
      const Mesh before = run.fields.mesh();
      std::vector<Real> values(2 * before.total_blocks());
      for (Real& value : values) value = pick(random, -999, 999);
      for (const BlockField& field : run.fields.block_fields())
        set_block_values(run, field, values);
      if (round % 4 == 3) {  // blocks only change ranks
        const std::vector<double> costs(before.blocks(), before.communicator().rank() == 0 ? 9 : 1);
        run.remesher.remesh(run.stream, {.costs = costs});
      } else {
        run.stir(round);
      }
      const Mesh& after = run.fields.mesh();
      coarsenings += after.total_blocks() < before.total_blocks();
      for (const BlockField& field : run.fields.block_fields())
        EXPECT_EQ(all_block_values(run, field),
                  plainly_inherited(before, values, after, field.merge()));
    }
  }
  EXPECT_GT(coarsenings, 0);
}

TEST(BlockFieldRemesh, MergingUndoesSplittingAndANaNSpreads) {
  Adaptive run(Communicator::world(), periodic_spec({4, 4, 4}, {4, 4, 4}, 1));
  const BlockField mean = run.fields.add(run.stream, BlockField("mean"));
  const BlockField sum = run.fields.add(run.stream, BlockField("sum", BlockMerge::sum));
  const BlockField most = run.fields.add(run.stream, BlockField("most", BlockMerge::max));
  for (const BlockField& field : {mean, sum}) set_block_values(run, field, {0.1});
  const BlockPack pack = run.fields.pack(run.stream, mean);
  run.remesh([](int) { return Tag::refine; });
  EXPECT_THROW(BlockPack{pack}, Error);
  set_block_values(run, most, {1, 2, std::nan(""), 4, 5, 6, 7, 8});
  run.remesh([](int) { return Tag::coarsen; });
  for (const BlockField& field : {mean, sum})
    EXPECT_THAT(all_block_values(run, field), testing::ElementsAre(0.1));
  EXPECT_THAT(all_block_values(run, most), testing::ElementsAre(testing::IsNan()));
}

TEST(BlockFieldRemesh, ALackOfMemoryChangesNothing) {
  Adaptive run(Communicator::world(), periodic_spec({128, 64, 64}, {64, 64, 64}, 1));
  run.fields.add(run.stream, "u");
  const BlockField count = run.fields.add(run.stream, BlockField("count", BlockMerge::sum));
  set_block_values(run, count, {8, 16});
  run.fields.set_memory_limit(0);
  EXPECT_THAT([&] { run.remesh([](int) { return Tag::refine; }); },
              testing::ThrowsMessage<Error>(mentions("out of memory")));
  EXPECT_THAT(all_block_values(run, count), testing::ElementsAre(8, 16));
}

}  // namespace
}  // namespace meshpack::test
