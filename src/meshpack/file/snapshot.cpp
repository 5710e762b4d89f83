#include <meshpack/file/logged_writers.hpp>

#if MESHPACK_HAS_HDF5

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/file/grid_nodes.hpp>
#include <meshpack/file/particle_rows.hpp>
#include <meshpack/file/phdf_file.hpp>
#include <meshpack/file/xdmf.hpp>

namespace meshpack {

void detail::write_logged(const Stream& stream, Fields& fields, const Snapshot& snapshot,
                          const std::filesystem::path& path, WarningLog& log) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: write a snapshot");
  const Communicator& ranks = fields.mesh().communicator();
  BlockRows rows(stream, fields);
  FileContents file = phdf_contents(rows, snapshot, IntegerFields::as_integers);
  add_particles(file, stream, fields, snapshot, rows.watch());
  const Coordinates coordinates = fields.mesh().spec().coordinates;
  if (snapshot.xdmf && coordinates != Coordinates::cartesian) {
    add_grid_nodes(file, fields.mesh(), snapshot.compression_level);
    add_cartesian_positions(file, snapshot, coordinates);
  }
  write_file(ranks, path, file, snapshot.collective);
  rows.watch().report(ranks, path.filename().string(), log);
  if (!snapshot.xdmf) return;

  ranks.agree([&] {
    if (ranks.rank() == 0) write_xdmf(path, fields.mesh(), snapshot);
  });
  for (ParticleSet* set : snapshot.particles) {
    const std::int64_t count = set->total(stream);
    ranks.agree([&] {
      if (ranks.rank() == 0) write_xdmf(path, set->species(), count, coordinates, snapshot);
    });
  }
}

}  // namespace meshpack

#endif
