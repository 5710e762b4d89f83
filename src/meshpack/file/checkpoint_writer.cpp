#include <meshpack/file/logged_writers.hpp>

#if MESHPACK_HAS_HDF5

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/field/field_store.hpp>
#include <meshpack/file/checkpoint_layout.hpp>
#include <meshpack/file/particle_rows.hpp>
#include <meshpack/file/phdf_file.hpp>
#include <meshpack/file/saved_spacing.hpp>

namespace meshpack {
namespace {

// Texts are saved again as datasets, because HDF5 has no checksums for strings in attributes.
void add_saved_mesh(detail::FileContents& file, const Mesh& mesh) {
  const MeshSpec& spec = mesh.spec();
  file.set_attribute("Restart", "Ghosts", spec.ghosts);
  file.set_attribute("Restart", "LevelLimit", spec.max_level);
  if (!spec.uniform())
    file.set_attribute("Restart", "Coordinates", static_cast<std::int32_t>(spec.coordinates));
  for (int axis = 0; axis < 3; ++axis) {
    if (detail::is_spaced_by_function(spec, axis))
      file.add_list(detail::saved_spacing_name(axis), detail::spacing_samples(spec, axis));
  }
  std::string boundaries;
  for (const MeshSpec::Ends& ends : spec.boundaries) boundaries += ends[0] + '\n' + ends[1] + '\n';
  file.add_list("Restart/Boundaries", boundaries);

  std::vector<double> regions;
  for (const auto& [lower, upper, level] : spec.regions) {
    regions.insert(regions.end(), {lower[0], lower[1], lower[2], upper[0], upper[1], upper[2],
                                   static_cast<double>(level)});
  }
  file.add_list("Restart/Regions", regions, {7});

  std::vector<std::int64_t> positions;
  for (int id = mesh.first_id(); mesh.owns(id); ++id) {
    for (const std::int64_t position : mesh.key(id).position.values) positions.push_back(position);
  }
  file.add_part("Restart/Positions", std::move(positions), {3});
}

void add_sparse_field(detail::FileContents& file, detail::BlockRows& rows,
                      const detail::FieldStore::Stored& stored, int compression_level) {
  std::vector<int> blocks;
  std::vector<std::int32_t> idleness(stored.slots.size(), detail::saved_without_storage);
  for (int block = 0; block < std::ssize(stored.slots); ++block) {
    if (!stored.slots[block]) continue;
    blocks.push_back(block);
    idleness[block] = stored.idle[block];
  }
  file.add_part(detail::saved_idleness_name(stored.field), std::move(idleness));
  file.parts.push_back(rows.part(detail::saved_values_name(stored.field), stored.field,
                                 std::move(blocks), compression_level));
}

}  // namespace

void detail::write_logged(const Stream& stream, Fields& fields, const Checkpoint& checkpoint,
                          const std::filesystem::path& path, WarningLog& log) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: write a checkpoint");
  Snapshot snapshot{.particles = checkpoint.particles,
                    .time = checkpoint.time,
                    .dt = checkpoint.dt,
                    .cycle = checkpoint.cycle,
                    .deck = checkpoint.deck,
                    .parameters = checkpoint.parameters,
                    .compression_level = checkpoint.compression_level,
                    .block_fields = fields.block_fields()};
  std::vector<Field> sparse;
  for (const Field& field : fields.all()) {
    if (!is_checkpointed(field)) continue;
    if (field.has(Property::sparse)) {
      sparse.push_back(field);
    } else {
      snapshot.variables.emplace_back(field);
    }
  }

  const Communicator& ranks = fields.mesh().communicator();
  BlockRows rows(stream, fields);
  FileContents file = phdf_contents(rows, snapshot, IntegerFields::as_stored);
  add_particles(file, stream, fields, snapshot, rows.watch());
  ranks.agree([&] {
    file.set_attribute("Restart", "Cycle", checkpoint.cycle);
    file.add_list("Restart/Deck", checkpoint.deck);
    for (const auto& [name, bytes] : checkpoint.state.all())
      file.add_list("Restart/State/" + name, bytes);
    add_saved_mesh(file, fields.mesh());
    for (ParticleSet* set : checkpoint.particles) add_next_id(file, *set);
    for (const Field& field : sparse)
      add_sparse_field(file, rows, fields.store(internal)[field], checkpoint.compression_level);
  });
  write_file(ranks, path, file, checkpoint.collective);
  rows.watch().report(ranks, path.filename().string(), log);
}

}  // namespace meshpack

#endif
