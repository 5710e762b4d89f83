// The mesh and the variables of a snapshot; see docs/output.md.
#include <algorithm>
#include <cctype>
#include <climits>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include <meshpack/fluid/from_file/source.hpp>

namespace meshpack::fluid::detail::from_file {
namespace {

/// By the names of their components, such as `prim_density`.
using Columns = std::map<std::string, Column>;

Index3 read_counts(const Source& source, const std::string& name) {
  const std::vector<double> counts = source.file.attribute("Info", name);
  const auto is_count = [](double count) { return count >= 1 && count < INT_MAX; };
  if (counts.size() != 3 || !std::ranges::all_of(counts, is_count))
    source.refuse(fmt::format("it is corrupted ({} of 'Info' is not three counts)", name));
  return {static_cast<int>(counts[0]), static_cast<int>(counts[1]), static_cast<int>(counts[2])};
}

/// A snapshot's name for curved coordinates contains that of the system. Its faces tell the rest.
void check_coordinates(const Source& source) {
  const std::vector<std::string> saved = source.file.text_attribute("Info", "Coordinates");
  if (saved.size() != 1) source.refuse("it is corrupted ('Info' has no Coordinates)");
  std::string name = saved.front();
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto says = [&](const char* word) { return name.find(word) != std::string::npos; };
  const Coordinates named = says("cylindrical") ? Coordinates::cylindrical
                            : says("spherical") ? Coordinates::spherical_polar
                                                : Coordinates::cartesian;
  const Coordinates own = source.grid.domain.coordinates;
  if (named == own) return;
  const char* const systems[]{"Cartesian", "cylindrical", "spherical"};
  source.refuse(fmt::format("its coordinates are {}, and the mesh's are {}",
                            systems[static_cast<int>(named)], systems[static_cast<int>(own)]));
}

/// The snapshot's least and greatest position, and a 1, for each axis.
std::vector<double> read_same_domain(const Source& source) {
  const MeshSpec& domain = source.grid.domain;
  std::vector<double> bounds = source.file.attribute("Info", "RootGridDomain");
  if (bounds.size() != 9) source.refuse("it is corrupted ('Info' has no RootGridDomain)");
  for (int axis = 0; axis < 3; ++axis) {
    const double lower = domain.lower[axis];
    const double upper = domain.upper[axis];
    const double slack = 1e-6 * (upper - lower) +
                         std::numeric_limits<Real>::epsilon() * (std::abs(lower) + std::abs(upper));
    const double* const saved = &bounds[3 * static_cast<std::size_t>(axis)];
    if (!domain.active(axis) || std::abs(saved[0] - lower) + std::abs(saved[1] - upper) <= slack)
      continue;
    source.refuse(fmt::format("along x{} its domain is from {} to {}, and the mesh's from {} to {}",
                              axis + 1, saved[0], saved[1], domain.lower[axis],
                              domain.upper[axis]));
  }
  return bounds;
}

int level_of_root(const Source& source, const Index3& root) {
  const MeshSpec& domain = source.grid.domain;
  for (int level = -30; level <= 30; ++level) {
    bool fits = true;
    for (int axis = 0; axis < 3; ++axis)
      fits =
          fits && root[axis] == (domain.active(axis) ? std::ldexp(domain.cells[axis], level) : 1);
    if (fits) return level;
  }
  source.refuse(fmt::format(
      "its root grid has {} x {} x {} cells, and the mesh's {} x {} x {}; they must differ by one "
      "power of two on all active axes",
      root[0], root[1], root[2], domain.cells[0], domain.cells[1], domain.cells[2]));
}

/// A block's place along an active axis. Refuses it unless it has the faces that the mesh has
/// there. `ends` are the snapshot's, which may differ from the mesh's by rounding.
std::int64_t position_of_block(const Source& source, std::int64_t id, int axis,
                               const double* ends) {
  const MeshSpec& domain = source.grid.domain;
  const double lower = domain.lower[axis];
  const double upper = domain.upper[axis];
  const int cells = source.block_cells[axis];
  std::vector<double> faces =
      source.file.read(fmt::format("Locations/{}", "xyz"[axis]), {id, 0}, {1, cells + 1});
  for (double& face : faces) face = std::lerp(lower, upper, (face - ends[0]) / (ends[1] - ends[0]));

  const double count = std::ldexp(domain.cells[axis], source.blocks[id].level) / cells;
  const double position =
      std::clamp(std::round(domain.share_below(axis, faces.front()) * count), 0.0, count - 1);
  const double slack = 1e-6 * (std::abs(lower) + std::abs(upper));
  for (int n = 0; n <= cells; ++n) {
    const double own = domain.position(axis, (position + static_cast<double>(n) / cells) / count);
    if (std::abs(faces[n] - own) <= slack) continue;
    source.refuse(fmt::format(
        "along x{} its cells are spaced otherwise: its block {} has a face at {:.9g}, where the "
        "mesh has one at {:.9g}",
        axis + 1, id, faces[n], own));
  }
  return static_cast<std::int64_t>(position);
}

void read_tree(Source& source) {
  const Index3 root = read_counts(source, "RootGridSize");
  source.root_level = level_of_root(source, root);
  source.block_cells = read_counts(source, "MeshBlockSize");
  const std::vector<double> bounds = read_same_domain(source);
  const auto require = [&](bool condition) {
    if (!condition)
      source.refuse("it is corrupted (its 'Levels' and 'Locations' do not tile the domain)");
  };

  const std::vector<std::int64_t> shape = source.file.shape("Levels");
  require(shape.size() == 1 && shape[0] < INT_MAX);
  for (const double level : source.file.read("Levels", {0}, shape)) {
    require(level >= 0 && level <= 30);
    source.blocks.push_back({source.root_level + static_cast<int>(level)});
  }
  std::int64_t places = 1;
  int siblings = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = source.block_cells[axis];
    require(root[axis] % cells == 0);
    if (!source.grid.domain.active(axis)) continue;
    places *= root[axis] / cells;
    siblings *= 2;
    require(places <= shape[0]);
    const double* const ends = &bounds[3 * static_cast<std::size_t>(axis)];
    const std::vector<double> corners =
        source.file.read(fmt::format("Locations/{}", "xyz"[axis]), {0, 0}, {shape[0], 1});
    std::map<std::pair<int, double>, std::int64_t> positions;  // few blocks differ along one axis
    for (std::int64_t id = 0; id < shape[0]; ++id) {
      BlockKey& key = source.blocks[id];
      require(std::isfinite(corners[id]) && (key.level == source.root_level || cells % 2 == 0));
      const auto [found, is_new] = positions.try_emplace({key.level, corners[id]});
      if (is_new) found->second = position_of_block(source, id, axis, ends);
      key.position[axis] = found->second;
    }
  }

  for (int id = 0; id < shape[0]; ++id) {
    BlockKey key = source.blocks[id];
    require(source.nodes.emplace(node_of(key), id).second);
    while (key.level > source.root_level) {
      key = key.parent();
      const auto [node, is_new] = source.nodes.emplace(node_of(key), Source::split);
      require(node->second == Source::split);
      if (!is_new) break;
      places += siblings;
    }
  }
  require(places == std::ssize(source.nodes));
}

void check_variable_shape(const Source& source, const std::string& name, std::int64_t components,
                          const Index3& extent) {
  const std::vector<std::int64_t> shape = source.file.shape(name);
  const std::vector<std::int64_t> wanted{std::ssize(source.blocks), components, extent[2],
                                         extent[1], extent[0]};
  if (shape == wanted) return;
  source.refuse(fmt::format("its dataset '{}' has the shape {}, not {}", name, shape_text(shape),
                            shape_text(wanted)));
}

/// None if the snapshot lacks that variable.
Columns columns_of(const Source& source, const std::string& variable) {
  const auto variables = source.file.text_attribute("Info", "OutputDatasetNames");
  const auto counts = source.file.attribute("Info", "NumComponents");
  const auto names = source.file.text_attribute("Info", "ComponentNames");
  Columns columns;
  std::size_t next = 0;
  for (std::size_t v = 0; v < variables.size() && v < counts.size(); ++v) {
    for (int n = 0; n < counts[v] && next < names.size(); ++n, ++next) {
      if (variables[v] != variable) continue;
      columns[names[next]] = {variable, fmt::format("'{}'", names[next]), {2, 1, 0}, n};
    }
  }
  if (!columns.empty())
    check_variable_shape(source, variable, std::ssize(columns), source.block_cells);
  return columns;
}

/// Conserved variables give back the very bits. But they hide the pressure in rounding if that is
/// coarse, and change it if the adiabatic index is another.
bool prefers_primitives(const Source& source, Real gamma) {
  const std::vector<double> saved = source.file.attribute("Params", "Hydro/AdiabaticIndex");
  return source.file.epsilon("cons") > std::numeric_limits<double>::epsilon() ||
         (!saved.empty() && static_cast<Real>(saved.front()) != gamma);
}

void find_field(Source& source, const Columns& columns, const std::string& variable) {
  const std::string prefix = variable + "_magnetic_field_";
  if (!columns.contains(prefix + "1")) return;
  source.refuse_unless_magnetized(columns.at(prefix + "1").label);
  if (std::ranges::count(source.file.names(), "face_field") > 0) {
    check_variable_shape(source, "face_field", 3, source.block_cells + source.grid.step());
    for (int axis = 0; axis < 3; ++axis)
      source.faces[axis] = {"face_field", "'face_field'", {2, 1, 0}, axis};
    return;
  }
  // Faces cannot be recovered from their means, unless those are all alike.
  for (int axis = 0; axis < 3; ++axis) {
    const auto found = columns.find(prefix + std::to_string(axis + 1));
    if (found == columns.end()) continue;
    if (source.grid.domain.active(axis)) {
      source.cells[source.layout.field() + axis] = found->second;
      source.uniform_field[axis] =
          static_cast<Real>(source.read(found->second, 0, {}, {1, 1, 1}).front());
    } else {
      source.faces[axis] = found->second;
    }
  }
}

}  // namespace

void describe_snapshot(Source& source, Real gamma) {
  check_coordinates(source);
  read_tree(source);
  const Columns prim = columns_of(source, "prim");
  const Columns cons = columns_of(source, "cons");
  if (prim.empty() && cons.empty())
    source.refuse("it is a snapshot with neither 'prim' nor 'cons'");
  source.conserved = !cons.empty() && (prim.empty() || !prefers_primitives(source, gamma));
  const Columns& columns = source.conserved ? cons : prim;

  const std::vector<std::string> names =
      source.conserved
          ? std::vector<std::string>{"cons_density", "cons_momentum_density_1",
                                     "cons_momentum_density_2", "cons_momentum_density_3",
                                     "cons_total_energy_density"}
          : std::vector<std::string>{"prim_density", "prim_velocity_1", "prim_velocity_2",
                                     "prim_velocity_3", "prim_pressure"};
  for (int n = 0; n < source.layout.field(); ++n) {
    if (!columns.contains(names[n])) source.refuse(fmt::format("it has no '{}'", names[n]));
    source.cells[n] = columns.at(names[n]);
  }
  for (const auto& [name, column] : columns) {
    const auto number =
        number_after(source.conserved ? "cons_scalar_density_" : "prim_scalar_", name);
    if (!number) continue;
    source.check_scalar(column.label, *number);
    source.cells[source.layout.first_scalar() + *number] = column;
  }
  find_field(source, columns, source.conserved ? "cons" : "prim");
}

}  // namespace meshpack::fluid::detail::from_file
