// The names and shapes of a file of plain arrays.
#include <algorithm>
#include <cctype>
#include <climits>
#include <numeric>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include <meshpack/fluid/from_file/source.hpp>

namespace meshpack::fluid::detail::from_file {
namespace {

using Shape = std::vector<std::int64_t>;

/// In lower case, with only letters and digits.
std::string plain_name(const std::string& name) {
  std::string plain;
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0) plain += static_cast<char>(std::tolower(c));
  }
  return plain;
}

int edits_between(const std::string& a, const std::string& b) {
  std::vector<int> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    int diagonal = row[0]++;
    for (std::size_t n = 1; n < row.size(); ++n) {
      const int edits = std::min({row[n] + 1, row[n - 1] + 1, diagonal + (letter != b[n - 1])});
      diagonal = std::exchange(row[n], edits);
    }
  }
  return row.back();
}

/// Also knows the usual short names, such as `rho`, `vx` and `B1`.
int distance_from_name(const std::string& given, const std::string& wanted) {
  std::string name = plain_name(given);
  const bool ends_in_axis = name.size() > 1 && name.back() >= 'x' && !name.ends_with("ty");
  if (ends_in_axis) name.back() = static_cast<char>(name.back() - 'x' + '1');
  const std::pair<std::string_view, std::string_view> short_names[]{
      {"rho", "density"}, {"p", "pressure"},   {"press", "pressure"},
      {"v", "velocity"},  {"vel", "velocity"}, {"b", "magneticfield"}};
  const std::size_t stem = name.find_last_not_of("0123456789") + 1;
  for (const auto& [brief, full] : short_names) {
    // Alone, `b` or `v` could be anything.
    if (name.substr(0, stem) != brief || name == "b" || name == "v") continue;
    name.replace(0, stem, full);
    break;
  }
  return edits_between(name, plain_name(wanted));
}

/// An optional dataset under a wrong name would silently be zero. Other names are the user's own.
void refuse_misspellings(const Source& source, const std::vector<std::string>& names,
                         const std::vector<std::string>& known) {
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) > 0) continue;
    const std::string* nearest = nullptr;
    int least = 3;
    for (const std::string& candidate : known) {
      const int edits = distance_from_name(name, candidate);
      if (edits >= least || std::ranges::count(names, candidate) > 0) continue;
      least = edits;
      nearest = &candidate;
    }
    if (nearest)
      source.refuse(
          fmt::format("its dataset '{}' means nothing here; is it '{}'?", name, *nearest));
  }
}

/// The mesh's axes for those of an array, which may leave out inactive ones.
std::vector<int> axes_for_rank(const Grid& grid, std::size_t rank) {
  std::vector<int> active{2, 1, 0};
  std::erase_if(active, [&](int axis) { return !grid.domain.active(axis); });
  if (rank == active.size()) return active;
  if (rank == 2 && !grid.domain.active(2)) return {1, 0};
  return {2, 1, 0};
}

Shape shape_on_level(const Grid& grid, std::size_t rank, int level, const Index3& extra) {
  Shape shape;
  for (const int axis : axes_for_rank(grid, rank))
    shape.push_back(grid.cells(level)[axis] + extra[axis]);
  return shape;
}

std::optional<int> level_of_shape(const Grid& grid, const Shape& shape, const Index3& extra) {
  for (int level = 0; std::ranges::max(grid.cells(level).values) < INT_MAX; ++level) {
    if (shape == shape_on_level(grid, shape.size(), level, extra)) return level;
  }
  return {};
}

/// Refuses a dataset unless it has the file's level, which the density settles. `extra` is what a
/// field on faces adds to the shape.
Column checked_column(Source& source, const std::string& name, const Index3& extra) {
  const Grid& grid = source.grid;
  const Shape shape = source.file.shape(name);
  const std::optional<int> level = level_of_shape(grid, shape, extra);
  if (level && name == "density") source.root_level = *level;
  if (level == source.root_level)
    return {name, fmt::format("'{}'", name), axes_for_rank(grid, shape.size())};

  std::string hint;
  if (level) {
    hint = "; all datasets need the resolution of 'density'";
  } else if (level_of_shape(grid, {shape.rbegin(), shape.rend()}, extra)) {
    hint = "; it seems to be transposed, since the order is [nz, ny, nx]";
  } else if (extra != Index3{}) {
    hint = "; it lies on faces, with one more entry along its own axis";
  } else if (name == "density") {
    hint = ", which is the mesh's [nz, ny, nx], or that times a power of two on every active axis";
  }
  source.refuse(
      fmt::format("its dataset '{}' has the shape {}, not {}{}", name, shape_text(shape),
                  shape_text(shape_on_level(grid, shape.size(), source.root_level, extra)), hint));
}

}  // namespace

void describe_arrays(Source& source) {
  const Layout& layout = source.layout;
  const std::vector<std::string> names = source.file.names();
  const auto has = [&](const std::string& name) { return std::ranges::count(names, name) > 0; };
  const auto field_name = [](int axis) { return fmt::format("magnetic_field_{}", axis + 1); };
  const auto scalar_name = [](int number) { return fmt::format("scalar_{}", number); };

  std::vector<std::string> known{"density", "velocity_1", "velocity_2", "velocity_3", "pressure"};
  for (int axis = 0; axis < 3; ++axis) {
    known.push_back(field_name(axis));
    if (has(known.back())) source.refuse_unless_magnetized(fmt::format("'{}'", known.back()));
  }
  for (int n = 0; n < max(layout.scalars, 1); ++n) known.push_back(scalar_name(n));
  for (const std::string& name : names) {
    if (const auto number = number_after("scalar_", name))
      source.check_scalar(fmt::format("'{}'", name), *number);
  }
  refuse_misspellings(source, names, known);

  for (int n = 0; n < layout.field(); ++n) {
    if (has(known[n])) {
      source.cells[n] = checked_column(source, known[n], {});
    } else if (n == 0 || n == Layout::energy) {
      source.refuse(fmt::format("it has no dataset '{}'", known[n]));
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (has(field_name(axis)))
      source.faces[axis] =
          checked_column(source, field_name(axis), along(source.grid.step(), axis));
  }
  for (int n = 0; n < layout.scalars; ++n) {
    if (has(scalar_name(n)))
      source.cells[layout.first_scalar() + n] = checked_column(source, scalar_name(n), {});
  }

  for (int axis = 0; axis < 3; ++axis)
    source.block_cells[axis] = static_cast<int>(source.grid.cells(source.root_level)[axis]);
  source.blocks = {BlockKey{source.root_level}};
  source.nodes[node_of(source.blocks.front())] = 0;
}

}  // namespace meshpack::fluid::detail::from_file
