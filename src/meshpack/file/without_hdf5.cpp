// Snapshots, checkpoints and arrays in a build that has no HDF5.

#include <meshpack/file/array_file.hpp>
#include <meshpack/file/file_contents.hpp>
#include <meshpack/file/logged_writers.hpp>

#if !MESHPACK_HAS_HDF5

namespace meshpack {
namespace {

[[noreturn]] void throw_no_hdf5(const std::string& action) {
  throw InputError("cannot " + action + ": this build of meshpack has no HDF5");
}

}  // namespace

void detail::start_hdf5() {}
const char* detail::hdf5_kind() { return "no"; }

void detail::write_file(const Communicator&, const std::filesystem::path& path, const FileContents&,
                        bool, BackgroundJob*) {
  throw_no_hdf5("write " + path.string());
}

void detail::write_logged(const Stream&, Fields&, const Snapshot&,
                          const std::filesystem::path& path, WarningLog&) {
  throw_no_hdf5("write " + path.string());
}

void detail::write_logged(const Stream&, Fields&, const Checkpoint&,
                          const std::filesystem::path& path, WarningLog&) {
  throw_no_hdf5("write " + path.string());
}

CheckpointReader::CheckpointReader(const Communicator&, const std::filesystem::path& path) {
  throw_no_hdf5("read " + path.string());
}

Mesh CheckpointReader::mesh(const MeshSpec&) const { throw_no_hdf5("read a mesh"); }
void CheckpointReader::read_fields(const Stream&, Fields&) const { throw_no_hdf5("read fields"); }
std::vector<std::string> CheckpointReader::block_fields() const { throw_no_hdf5("read fields"); }
std::vector<std::string> CheckpointReader::species() const { throw_no_hdf5("read particles"); }
void CheckpointReader::read_particles(const Stream&, ParticleSet&) const {
  throw_no_hdf5("read particles");
}
void CheckpointReader::verify(std::span<const Field>, std::span<const BlockField>) const {
  throw_no_hdf5("verify a file");
}

ArrayFile::ArrayFile(const std::filesystem::path& path) { throw_no_hdf5("read " + path.string()); }

std::vector<std::string> ArrayFile::names() const { throw_no_hdf5("read arrays"); }
std::vector<std::int64_t> ArrayFile::shape(const std::string&) const {
  throw_no_hdf5("read arrays");
}
double ArrayFile::epsilon(const std::string&) const { throw_no_hdf5("read arrays"); }
std::vector<double> ArrayFile::read(const std::string&, const std::vector<std::int64_t>&,
                                    const std::vector<std::int64_t>&) const {
  throw_no_hdf5("read arrays");
}
std::vector<double> ArrayFile::attribute(const std::string&, const std::string&) const {
  throw_no_hdf5("read attributes");
}
std::vector<std::string> ArrayFile::text_attribute(const std::string&, const std::string&) const {
  throw_no_hdf5("read attributes");
}

}  // namespace meshpack

#endif
