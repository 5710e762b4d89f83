// The library's own collective work, in tasks that the ranks start in different orders.
#include <gmock/gmock.h>

#include <meshpack/exchange.hpp>
#include <meshpack/task.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {

struct ValueOfCell {
  Pack pack;
  KOKKOS_FUNCTION Real operator()(const Cell& cell) const { return pack(cell); }
};

namespace {

TEST(FieldsInTasks, AreAddedFilledAndIntegratedEachOnItsOwn) {
  const Communicator ranks = Communicator::world();
  MeshSpec spec = periodic_spec({32, 32, 1}, {8, 8, 1}, 1);
  spec.regions.push_back({.lower = {0.1, 0.1, 0}, .upper = {0.6, 0.6, 1}, .level = 1});
  Fields fields(Mesh(ranks, spec));
  GhostExchange ghosts(fields);
  const std::vector<Field> all{Field("a"), Field("b"), Field("c")};
  const auto for_each_field = [&](TaskGraph& graph, const auto& make_task) {
    for (int n = 0; n < 3; ++n) {
      const int which = (n + ranks.rank()) % 3;
      graph.add(all[which].name(), make_task(all[which], Real(1) + 100 * which));
    }
  };
  Executor executor;

  TaskGraph adding;
  for_each_field(adding, [&](const Field& field, Real value) {
    return [&fields, field, value](const Stream& stream) {
      fields.add(stream, field);
      set_interior(fields, field, [value](const Vec<3>&, int) { return value; });
    };
  });
  executor.run(adding);
  const std::string first = fields.all().front().name();
  EXPECT_EQ(ranks.broadcast(first), first);

  TaskGraph summing;
  for_each_field(summing, [&](const Field& field, Real value) {
    return [&ghosts, &fields, field, value](const Stream& stream) -> Task<> {
      const Pack pack = fields.pack(stream, field);
      co_await ghosts.fill_async(stream, pack);
      EXPECT_DOUBLE_EQ(integral_over_cells(stream, "total", pack, ValueOfCell{pack}), value);
      ghosts.fill(stream, fields.neighborhood(stream, field));
      HostField host(fields, field);
      for (int block = 0; block < pack.blocks(); ++block) EXPECT_EQ(host(block, {}), value);
    };
  });
  for (int run = 0; run < 20; ++run) executor.run(summing);
}

}  // namespace
}  // namespace meshpack::test
