#include <charconv>

#include <fmt/core.h>

#include <meshpack/fluid/from_file/source.hpp>

namespace meshpack::fluid::detail::from_file {

std::string shape_text(const std::vector<std::int64_t>& shape) {
  std::string text;
  for (const std::int64_t extent : shape)
    text += fmt::format("{}{}", text.empty() ? "" : ", ", extent);
  return fmt::format("[{}]", text);
}

std::optional<int> number_after(const std::string& prefix, const std::string& name) {
  if (!name.starts_with(prefix)) return {};
  int number = -1;
  std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
  if (number < 0 || name != prefix + std::to_string(number)) return {};
  return number;
}

Source::Source(const std::filesystem::path& its_path, const Layout& its_layout,
               const MeshSpec& domain, Real gamma)
    : path(its_path), file(path), layout(its_layout), grid{domain}, cells(layout.components()) {
  if (file.attribute("Info", "MeshpackFormat").empty()) {
    describe_arrays(*this);
  } else {
    describe_snapshot(*this, gamma);
  }
}

void Source::refuse(const std::string& cause) const {
  throw InputError(fmt::format("cannot start from {}: {}", path.string(), cause));
}

void Source::refuse_unless_magnetized(const std::string& label) const {
  if (!layout.magnetized)
    refuse(fmt::format("it has {}, but this gas has no magnetic field", label));
}

void Source::check_scalar(const std::string& label, int number) const {
  if (number < layout.scalars) return;
  refuse(fmt::format("it has {}, but hydro/nscalars is {}", label, layout.scalars));
}

std::vector<double> Source::read(const Column& column, int block, const Index3& first,
                                 const Index3& extent) const {
  std::vector<std::int64_t> start;
  std::vector<std::int64_t> count;
  if (column.component >= 0) {
    start = {block, column.component};
    count = {1, 1};
  }
  for (const int axis : column.axes) {
    start.push_back(first[axis]);
    count.push_back(extent[axis]);
  }
  return file.read(column.dataset, start, count);
}

Patch Source::read(int block, const Index3& first, const Index3& extent) const {
  Region region = region_of(blocks[block], block_cells);
  region.lower += Place{first[0], first[1], first[2]};
  region.extent = extent;
  Patch patch(layout, grid, region);
  const auto fill = [&](Values& to, int n, const std::optional<Column>& column, const Index3& count,
                        Real otherwise) {
    const std::vector<double> values =
        column ? read(*column, block, first, count) : std::vector<double>();
    std::size_t next = 0;
    for_each_within(count, [&](const Index3& at) {
      to(n, at) = column ? static_cast<Real>(values[next++]) : otherwise;
    });
  };
  for (int n = 0; n < patch.cells.components; ++n) {
    if (cells[n]) fill(patch.cells, n, cells[n], extent, 0);
  }
  for (int axis = 0; axis < patch.faces.components; ++axis)
    fill(patch.faces, axis, faces[axis], extent + along(patch.step, axis), uniform_field[axis]);
  return patch;
}

std::string Source::place(const Column& column, int block, const Index3& index) const {
  std::vector<std::int64_t> entry;
  if (column.component >= 0) entry = {block, column.component};
  for (const int axis : column.axes) entry.push_back(index[axis]);
  const Region region = region_of(blocks[block], block_cells);
  Vec<3, double> x;
  for (int axis = 0; axis < 3; ++axis) {
    const double cells_before = static_cast<double>(region.lower[axis] + index[axis]) + 0.5;
    const auto count = static_cast<double>(grid.cells(region.level)[axis]);
    x[axis] = grid.domain.position(axis, cells_before / count);
  }
  return fmt::format("at {}, near position ({:.6g}, {:.6g}, {:.6g})", shape_text(entry), x[0], x[1],
                     x[2]);
}

}  // namespace meshpack::fluid::detail::from_file
