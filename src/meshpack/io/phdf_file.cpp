#include <meshpack/io/phdf_file.hpp>

#if MESHPACK_HAS_HDF5

#include <meshpack/io/hdf5_file.hpp>

namespace meshpack::detail {
namespace {

constexpr std::int32_t parthenon_format = 4;
constexpr std::int32_t meshpack_format = 1;

std::vector<std::int32_t> as_list(const Index3& values) {
  return {values[0], values[1], values[2]};
}

void write_info(hid_t file, const Mesh& mesh, const Snapshot& snapshot) {
  const MeshSpec& spec = mesh.spec();
  std::vector<double> domain;
  std::vector<std::string> boundaries;
  for (int axis = 0; axis < 3; ++axis) {
    domain.insert(domain.end(), {spec.lower[axis], spec.upper[axis], 1});
    boundaries.insert(boundaries.end(), spec.boundaries[axis].begin(), spec.boundaries[axis].end());
  }
  std::vector<std::string> datasets;
  std::vector<std::string> components;
  std::vector<std::uint64_t> counts;
  for (const Variable& variable : snapshot.variables) {
    const Field& field = variable.declaration();
    datasets.push_back(field.name());
    counts.push_back(field.components());
    for (int n = 0; n < field.components(); ++n) components.push_back(field.component_name(n));
  }

  const Hdf5Handle info = create_group(file, "Info");
  set_attribute(info, "OutputFormatVersion", parthenon_format);
  set_attribute(info, "MeshpackFormat", meshpack_format);
  set_attribute(info, "NumMeshBlocks", mesh.total_blocks());
  set_attribute(info, "MaxLevel", mesh.tree().finest_level());
  set_attribute(info, "NCycle",
                static_cast<std::int32_t>(min<std::int64_t>(snapshot.cycle, INT32_MAX)));
  set_attribute(info, "NumDims", spec.active(2) ? 3 : spec.active(1) ? 2 : 1);
  set_attribute(info, "MeshBlockSize", as_list(mesh.block_shape().cells));
  set_attribute(info, "RootGridSize", as_list(spec.cells));
  set_attribute(info, "Time", double{snapshot.time});
  set_attribute(info, "dt", double{snapshot.dt});
  set_attribute(info, "RootGridDomain", domain);
  set_attribute(info, "Coordinates", "UniformCartesian");
  set_attribute(info, "BoundaryConditions", boundaries);
  set_attribute(info, "NumComponents", counts);
  set_attribute(info, "OutputDatasetNames", datasets);
  set_attribute(info, "ComponentNames", components);
}

void write_blocks_places(hid_t file, const Mesh& mesh) {
  const hsize_t blocks = mesh.total_blocks();
  const BlockShape& shape = mesh.block_shape();
  std::vector<std::int64_t> levels;
  std::vector<double> faces[3];
  for (int id = 0; id < mesh.total_blocks(); ++id) {
    const BlockGeometry geometry = mesh.geometry(id);
    levels.push_back(geometry.level);
    for (int axis = 0; axis < 3; ++axis) {
      for (int n = 0; n <= shape.cells[axis]; ++n) {
        // The ends of the domain are exact, whatever the rounding on the way there.
        const Real face = geometry.face(axis, shape.ghosts[axis] + n);
        const Real end = n == 0 ? mesh.spec().lower[axis] : mesh.spec().upper[axis];
        faces[axis].push_back(std::abs(face - end) < geometry.spacing[axis] / 2 ? end : face);
      }
    }
  }
  write_rows(create_dataset(file, "Levels", H5T_NATIVE_INT64, {blocks}), 0, blocks,
             H5T_NATIVE_INT64, levels.data());
  const Hdf5Handle locations = create_group(file, "Locations");
  for (int axis = 0; axis < 3; ++axis) {
    const Hdf5Handle dataset = create_dataset(locations, {"xyz"[axis]}, H5T_NATIVE_DOUBLE,
                                              {blocks, faces[axis].size() / blocks});
    write_rows(dataset, 0, blocks, H5T_NATIVE_DOUBLE, faces[axis].data());
  }
}

}  // namespace

struct PhdfFile::Handles {
  explicit Handles(const std::filesystem::path& path) : file(create_hdf5_file(path)) {}

  QuietHdf5 quiet;
  Hdf5Handle file;
  std::vector<Hdf5Handle> datasets;
};

PhdfFile::PhdfFile(const std::filesystem::path& path, const Mesh& mesh, const Snapshot& snapshot)
    : handles_(std::make_unique<Handles>(path)) {
  const hid_t file = handles_->file;
  write_info(file, mesh, snapshot);
  write_blocks_places(file, mesh);
  set_attribute(create_group(file, "Input"), "File", snapshot.deck);
  const Hdf5Handle parameters = create_group(file, "Params");
  for (const auto& [name, value] : snapshot.parameters) set_attribute(parameters, name, value);

  const Index3 cells = mesh.block_shape().cells;
  const hid_t type = snapshot.single_precision ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  for (const Variable& variable : snapshot.variables) {
    const std::vector<int> extents{mesh.total_blocks(), variable.declaration().components(),
                                   cells[2], cells[1], cells[0]};
    handles_->datasets.push_back(create_dataset(file, variable.declaration().name(), type,
                                                {extents.begin(), extents.end()},
                                                snapshot.compression_level));
  }
}

void PhdfFile::write_blocks(int variable, int first_id, int count, const Real* values) {
  write_rows(handles_->datasets[variable], first_id, count, hdf5_type<Real>(), values);
}

void PhdfFile::close() {
  for (Hdf5Handle& dataset : handles_->datasets) dataset.close();
  handles_->file.close();
}

PhdfFile::~PhdfFile() = default;

}  // namespace meshpack::detail

#endif
