#include <meshpack/io/snapshot.hpp>

#if MESHPACK_HAS_HDF5

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/io/particle_rows.hpp>
#include <meshpack/io/phdf_file.hpp>
#include <meshpack/io/whole_file.hpp>
#include <meshpack/io/xdmf.hpp>

namespace meshpack {

void write_snapshot(const Stream& stream, Fields& fields, const Snapshot& snapshot,
                    const std::filesystem::path& path) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: write a snapshot");
  const Communicator& ranks = fields.mesh().communicator();
  detail::BlockRows rows(stream, fields);
  detail::FileContents file = detail::phdf_contents(rows, snapshot);
  detail::add_particles(file, stream, fields, snapshot);
  detail::write_file(ranks, path, file, snapshot.collective);

  const std::string name = path.filename().string();
  const auto describe = [&](const std::string& suffix, const auto& make_text) {
    ranks.agree([&] {
      if (ranks.rank() != 0) return;
      detail::WholeFile description(path.string() + suffix);
      detail::write_text(description.temporary(), make_text());
      description.commit();
    });
  };
  describe(".xdmf", [&] { return detail::xdmf_text(name, fields.mesh(), snapshot); });
  for (ParticleSet* set : snapshot.particles) {
    const std::int64_t count = set->total(stream);
    describe("." + set->species().name() + ".xdmf",
             [&] { return detail::xdmf_text(name, set->species(), count, snapshot); });
  }
}

}  // namespace meshpack

#endif
