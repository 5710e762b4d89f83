#include <algorithm>
#include <array>
#include <cmath>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/adapt/block_field_migration.hpp>
#include <meshpack/field/block_field_store.hpp>

namespace meshpack::detail {
namespace {

/// Some ids of the earlier mesh.
struct IdRun {
  int first;
  int end;

  int size() const { return max(end - first, 0); }
  IdRun within(const IdRun& other) const { return {max(first, other.first), min(end, other.end)}; }
};

IdRun ids_owned(const Mesh& mesh, int rank) {
  const Partition& partition = mesh.partition(internal);
  return {partition.first(rank), partition.first(rank + 1)};
}

/// The earlier blocks from which a rank's new ones are made.
IdRun ids_inherited(const Mesh& next, const TreeChange& change, int rank) {
  const IdRun own = ids_owned(next, rank);
  if (own.size() == 0) return {0, 0};
  const TreeChange::Origin last = change.origin(own.end - 1);
  return {change.origin(own.first).id,
          last.id + (last.level_change < 0 ? change.tree().siblings() : 1)};
}

/// A field's values on a run of earlier blocks.
struct RunValues {
  IdRun ids{};
  std::size_t components = 0;
  std::vector<Real> values{};

  std::span<Real> on(const IdRun& part) {
    return {&values[(part.first - ids.first) * components], part.size() * components};
  }
  Real at(int id, int component) const { return values[(id - ids.first) * components + component]; }
};

void trade_block_values(const Communicator& ranks, const Mesh& present, const Mesh& next,
                        const TreeChange& change, RunValues& owned, RunValues& inherited) {
  std::vector<Request> requests;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const IdRun in = inherited.ids.within(ids_owned(present, rank));
    if (rank == ranks.rank()) {
      if (in.size() > 0) std::ranges::copy(owned.on(in), inherited.on(in).begin());
      continue;
    }
    const IdRun out = owned.ids.within(ids_inherited(next, change, rank));
    if (in.size() > 0)
      requests.push_back(ranks.receive(std::as_writable_bytes(inherited.on(in)), rank, 0));
    if (out.size() > 0) requests.push_back(ranks.send(std::as_bytes(owned.on(out)), rank, 0));
  }
  for (Request& request : requests) request.wait();
}

Real merged_pair(BlockMerge merge, Real a, Real b) {
  if (merge == BlockMerge::sum) return a + b;
  if (merge == BlockMerge::mean) return (a + b) / 2;
  if (std::isnan(a)) return a;
  return merge == BlockMerge::min ? min(a, b) : max(a, b);
}

Real inherited_value(const RunValues& earlier, int component, BlockMerge merge,
                     const TreeChange::Origin& origin, int siblings) {
  if (origin.level_change >= 0) {
    const bool shared = origin.level_change > 0 && merge == BlockMerge::sum;
    return earlier.at(origin.id, component) / static_cast<Real>(shared ? siblings : 1);
  }
  // In pairs, so that merging undoes a split exactly.
  std::array<Real, 8> values{};
  for (int n = 0; n < siblings; ++n) values[n] = earlier.at(origin.id + n, component);
  for (int pairs = siblings / 2; pairs > 0; pairs /= 2) {
    for (int n = 0; n < pairs; ++n)
      values[n] = merged_pair(merge, values[2 * n], values[2 * n + 1]);
  }
  return values[0];
}

}  // namespace

void BlockFieldMigration::stage(const Stream& stream, Fields& fields, const Mesh& next,
                                const TreeChange& change) {
  const Mesh present = fields.mesh();
  const Communicator& ranks = present.communicator();
  for (const BlockField& field : fields.block_fields()) {
    const Kokkos::Profiling::ScopedRegion region("meshpack: move a block field");
    if (!messages_) messages_ = ranks.duplicate();
    const std::size_t components = field.components();
    RunValues owned{ids_owned(present, ranks.rank()), components};
    RunValues inherited{ids_inherited(next, change, ranks.rank()), components};
    ranks.agree([&] {
      owned.values = fields.values(stream, field);
      inherited.values.resize(inherited.ids.size() * components);
    });
    trade_block_values(*messages_, present, next, change, owned, inherited);
    ranks.agree([&] {
      std::vector<Real> values;
      values.reserve(next.blocks() * components);
      for (const TreeChange::Origin& origin : change.origins(next.first_id(), next.blocks())) {
        for (int n = 0; n < field.components(); ++n) {
          values.push_back(
              inherited_value(inherited, n, field.merge(), origin, change.tree().siblings()));
        }
      }
      fields.block_store(internal).stage(stream, field, next, values);
    });
  }
}

}  // namespace meshpack::detail
