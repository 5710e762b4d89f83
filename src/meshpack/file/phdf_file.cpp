#include <meshpack/file/phdf_file.hpp>

#if MESHPACK_HAS_HDF5

#include <cstring>
#include <set>

#include <fmt/core.h>

#include <meshpack/file/other_readers.hpp>

namespace meshpack::detail {
namespace {

constexpr std::int32_t parthenon_format = 4;

std::vector<std::int32_t> as_list(const Index3& values) {
  return {values[0], values[1], values[2]};
}

void check_snapshot(const Snapshot& snapshot) {
  if (snapshot.compression_level < 0 || snapshot.compression_level > 9)
    throw Error("a compression level is from 0 to 9");
  std::set<std::string> taken;
  const auto take = [&](const std::string& name) {
    if (!taken.insert(name).second)
      throw Error(fmt::format("cannot write two variables named '{}'", name));
  };
  for (const Variable& variable : snapshot.variables) take(variable.declaration().name());
  for (const BlockField& field : snapshot.block_fields) take(field.name());
}

void add_info(FileContents& file, const Mesh& mesh, const Snapshot& snapshot) {
  const MeshSpec& spec = mesh.spec();
  std::vector<double> domain;
  std::vector<std::string> boundaries;
  for (int axis = 0; axis < 3; ++axis) {
    domain.insert(domain.end(),
                  {spec.lower[axis], spec.upper[axis], spec.active(axis) ? spec.ratios[axis] : 1});
    boundaries.insert(boundaries.end(), spec.boundaries[axis].begin(), spec.boundaries[axis].end());
  }
  std::vector<std::string> datasets;
  std::vector<std::string> components;
  std::vector<std::uint64_t> counts;
  for (const Variable& variable : snapshot.variables) {
    const Field& field = variable.declaration();
    if (field.staggered()) continue;  // readers take all that is listed for cell values
    datasets.push_back(field.name());
    counts.push_back(field.components());
    for (int n = 0; n < field.components(); ++n) components.push_back(field.component_name(n));
  }

  const auto set = [&](const char* name, const auto& value) {
    file.set_attribute("Info", name, value);
  };
  set("OutputFormatVersion", parthenon_format);
  set("MeshpackFormat", spec.uniform() ? first_meshpack_format : curved_meshpack_format);
  set("NumMeshBlocks", mesh.total_blocks());
  set("MaxLevel", mesh.finest_level());
  set("NCycle", static_cast<std::int32_t>(min<std::int64_t>(snapshot.cycle, INT32_MAX)));
  set("NumDims", spec.active(2) ? 3 : spec.active(1) ? 2 : 1);
  set("MeshBlockSize", as_list(mesh.block_shape().cells));
  set("RootGridSize", as_list(spec.cells));
  set("Time", snapshot.time);
  set("dt", snapshot.dt);
  set("RootGridDomain", domain);
  set("Coordinates", coordinates_attribute(spec));
  set("BoundaryConditions", boundaries);
  set("NumComponents", counts);
  set("OutputDatasetNames", datasets);
  set("ComponentNames", components);
}

void add_blocks_places(FileContents& file, const Mesh& mesh) {
  const BlockShape& shape = mesh.block_shape();
  std::vector<std::int64_t> levels;
  std::vector<double> faces[3];
  for (int id = mesh.first_id(); mesh.owns(id); ++id) {
    const BlockGeometry geometry = mesh.geometry(id);
    levels.push_back(geometry.level);
    for (int axis = 0; axis < 3; ++axis) {
      for (int n = 0; n <= shape.cells[axis]; ++n) {
        // The ends of the domain are exact, whatever the rounding on the way there.
        const Real face = geometry.face(axis, shape.ghosts[axis] + n);
        const Real end = n == 0 ? mesh.spec().lower[axis] : mesh.spec().upper[axis];
        const bool is_end = geometry.uniform() && std::abs(face - end) < geometry.spacing[axis] / 2;
        faces[axis].push_back(is_end ? end : face);
      }
    }
  }
  file.add_part("Levels", std::move(levels));
  for (int axis = 0; axis < 3; ++axis) {
    file.add_part(fmt::format("Locations/{}", "xyz"[axis]), std::move(faces[axis]),
                  {shape.cells[axis] + 1});
  }
}

/// The parameters that any rank has. Where ranks differ, the lowest wins.
std::map<std::string, double> joined_parameters(const Communicator& ranks,
                                                std::map<std::string, double> parameters) {
  const auto as_bytes = [&] {
    std::string bytes;
    for (const auto& [name, value] : parameters) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
      bytes.append(name, 0, name.find('\0')).push_back('\0');
    }
    return bytes;
  };
  std::string mine = as_bytes();
  if (ranks.broadcast(mine) == mine) mine.clear();  // as it nearly always is
  const std::vector<char> all = ranks.all_gather<char>(mine);
  for (std::size_t at = 0; at < all.size();) {
    double value = 0;
    std::memcpy(&value, &all[at], sizeof(value));
    const std::string name = &all[at + sizeof(value)];
    parameters.try_emplace(name, value);
    at += sizeof(value) + name.size() + 1;
  }
  return parameters;
}

}  // namespace

FileContents phdf_contents(BlockRows& rows, const Snapshot& snapshot, IntegerFields integers) {
  const Mesh& mesh = rows.mesh();
  auto parameters = joined_parameters(mesh.communicator(), snapshot.parameters);
  FileContents file{.groups = {"Params"}};
  mesh.communicator().agree([&] {
    check_snapshot(snapshot);
    add_info(file, mesh, snapshot);
    file.set_attribute("Input", "File", snapshot.deck);
    add_yt_guard(parameters, mesh.spec().cells);
    for (const auto& [name, value] : parameters) file.set_attribute("Params", name, value);
    add_blocks_places(file, mesh);
    add_for_phdf_py(file, mesh, snapshot);
    for (const Variable& variable : snapshot.variables) {
      const Field& field = variable.declaration();
      const NumberType type = field.properties().integer && integers == IntegerFields::as_integers
                                  ? NumberType::int64
                              : snapshot.single_precision ? NumberType::float32
                                                          : NumberType::float64;
      file.parts.push_back(
          rows.part(field.name(), variable, rows.all_blocks(), snapshot.compression_level, type));
    }
    for (const BlockField& field : snapshot.block_fields) rows.add_block_field(file, field);
  });
  return file;
}

}  // namespace meshpack::detail

#endif
