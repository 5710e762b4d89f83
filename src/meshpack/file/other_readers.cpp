#include <algorithm>

#include <meshpack/file/other_readers.hpp>

namespace meshpack::detail {
namespace {

// yt takes this parameter for a list of three, and so stops at a number. Nothing else that it reads
// could stop it without changing what the file says to other readers.
constexpr const char* yt_guard_name = "periodicity";
constexpr double yt_guard_value = -1;

/// It calls every mesh without x2 one-dimensional, and stretches each block to the end of x3.
bool yt_misreads(const Index3& root_cells) { return root_cells[1] == 1 && root_cells[2] > 1; }

bool has_variable_named(const Snapshot& snapshot, const std::string& name) {
  return std::ranges::any_of(
             snapshot.variables,
             [&](const Variable& variable) { return variable.declaration().name() == name; }) ||
         std::ranges::any_of(snapshot.block_fields,
                             [&](const BlockField& field) { return field.name() == name; });
}

}  // namespace

std::string coordinates_attribute(const MeshSpec& spec) {
  // To yt, "UniformCylindrical" has the axes R, z and φ.
  constexpr const char* systems[] = {"Cartesian", "CylindricalPolar", "Spherical"};
  const bool stretched = spec.stretched(0) || spec.stretched(1) || spec.stretched(2);
  return std::string(stretched ? "Stretched" : "Uniform") +
         systems[static_cast<int>(spec.coordinates)];
}

void add_for_phdf_py(FileContents& file, const Mesh& mesh, const Snapshot& snapshot) {
  const std::int32_t ghosts = mesh.spec().ghosts;
  file.set_attribute("Info", "NGhost", ghosts);
  file.set_attribute("Info", "IncludesGhost", std::int32_t{0});
  file.set_attribute("Info", "BlocksPerPE", std::vector<std::int32_t>{mesh.total_blocks()});

  // A variable keeps its name. Both datasets then go, so that phdf.py cannot take it for one.
  if (has_variable_named(snapshot, logical_locations_name) ||
      has_variable_named(snapshot, "Blocks"))
    return;
  const std::int32_t coarse_ghosts = (ghosts + 1) / 2 + 1;
  std::vector<std::int64_t> positions;
  std::vector<std::int32_t> numbers;
  for (int id = mesh.first_id(); mesh.owns(id); ++id) {
    const BlockKey& key = mesh.key(id);
    for (const std::int64_t position : key.position.values) positions.push_back(position);
    numbers.insert(numbers.end(), {key.level, id, id, coarse_ghosts, 0});
  }
  file.add_part(logical_locations_name, std::move(positions), {3});
  file.add_part("Blocks/loc.level-gid-lid-cnghost-gflag", std::move(numbers), {5});
}

void add_yt_guard(std::map<std::string, double>& parameters, const Index3& root_cells) {
  if (yt_misreads(root_cells)) parameters.try_emplace(yt_guard_name, yt_guard_value);
}

void remove_yt_guard(std::map<std::string, double>& parameters, const Index3& root_cells) {
  const auto found = parameters.find(yt_guard_name);
  if (yt_misreads(root_cells) && found != parameters.end() && found->second == yt_guard_value)
    parameters.erase(found);
}

}  // namespace meshpack::detail
