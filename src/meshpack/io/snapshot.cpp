#include <meshpack/io/snapshot.hpp>

#if MESHPACK_HAS_HDF5

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/io/phdf_file.hpp>
#include <meshpack/io/whole_file.hpp>
#include <meshpack/io/xdmf.hpp>

namespace meshpack {

void write_snapshot(const Stream& stream, Fields& fields, const Snapshot& snapshot,
                    const std::filesystem::path& path) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: write a snapshot");
  const Communicator& ranks = fields.mesh().communicator();
  detail::BlockRows rows(stream, fields);
  detail::write_file(ranks, path, detail::phdf_contents(rows, snapshot), snapshot.collective);
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    detail::WholeFile description(path.string() + ".xdmf");
    detail::write_text(description.temporary(),
                       detail::xdmf_text(path.filename().string(), fields.mesh(), snapshot));
    description.commit();
  });
}

}  // namespace meshpack

#endif
