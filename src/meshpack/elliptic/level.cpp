#include <algorithm>
#include <climits>
#include <cmath>

#include <fmt/core.h>

#include <meshpack/algorithm/fill.hpp>
#include <meshpack/elliptic/level.hpp>

namespace meshpack::detail::mg {
namespace {

bool is_end(Beyond beyond) { return beyond == Beyond::dirichlet || beyond == Beyond::neumann; }

Real closeness_to(Beyond beyond) {
  if (beyond == Beyond::neumann || beyond == Beyond::nothing) return 0;
  return beyond == Beyond::dirichlet ? 2 : beyond == Beyond::coarser ? Real(0.5) : 1;
}

void clear_values(const Stream& stream, Real* first, std::size_t count) {
  meshpack::fill(stream, UnmanagedView<DeviceView<Real*>>(first, count), 0);
}

}  // namespace

void Level::plan(const Stream& stream, const Cover& cover, const LevelShape& shape) {
  cover_ = &cover;
  shape_ = &shape;
  lay_out(stream);
  const std::vector<Patch> patches = describe_patches();
  patches_.assign(stream, patches);
  grid_.patches = patches_.device();
  grow_to(stream, vectors_, "multigrid vectors", std::size_t{2} * size());
  grow_to(stream, slot_values_, "multigrid slots", std::size_t{1} * slots_ * grid_.slot_size);
  grid_.slots = slot_values_.data();
  clear_values(stream, grid_.slots, std::size_t{1} * slots_ * grid_.slot_size);
  halo_.plan(stream, cover, grid_, patches);
}

void Level::lay_out(const Stream& stream) {
  const Index3& cells = shape_->cells;
  const auto count = static_cast<int>(cover_->places().size());
  grid_ = {.count = count, .cells = cells};
  double next = 0;
  const auto layout_of = [&](const Index3& extent) {
    const double first = next;
    next += 1.0 * max(count, 1) * extent[0] * extent[1] * extent[2];
    if (next > INT_MAX) {
      throw Error(
          fmt::format("the elliptic solver cannot index a rank's {:.3g} cells; use more ranks",
                      1.0 * count * cells[0] * cells[1] * cells[2]));
    }
    return Layout{
        static_cast<int>(first), Box{{}, extent}.size(), {1, extent[0], extent[0] * extent[1]}};
  };
  grid_.layout = layout_of(cells);
  for (int axis = 0; axis < 3; ++axis) {
    if (cover_->mesh().spec().active(axis)) {
      grid_.faces[axis] = layout_of(cells + 1 * static_cast<Axis>(axis));
    } else {  // all rows share one of zeros
      grid_.faces[axis] = {static_cast<int>(next), 0, {1, 0, 0}};
      next += cells[0] + 1;
    }
    const auto [p, q] = tangents(axis);
    if (grid_.active(axis)) grid_.slot_size = max(grid_.slot_size, cells[p] * cells[q]);
  }
  stored_size_ = static_cast<int>(next);

  if (shape_->even()) return;
  std::vector<Real> widths;
  for (const std::vector<Real>& along : shape_->widths)
    widths.insert(widths.end(), along.begin(), along.end());
  widths_.assign(stream, widths);
  for (int axis = 0, first = 0; axis < 3; first += cells[axis++])
    grid_.widths[axis] = widths_.device() + first;
}

std::vector<Patch> Level::describe_patches() {
  const Index3& cells = grid_.cells;
  const MeshSpec& spec = cover_->mesh().spec();
  const int dimensions = spec.active(0) + spec.active(1) + spec.active(2);
  ends_ = 0;
  for (const Cover::Place& place : cover_->places()) {
    for (const Cover::Side& side : place.sides) ends_ += is_end(side.beyond);
  }
  int next_end = 0;
  slots_ = ends_ + 1;  // and one of zeros, for where there is nothing
  std::vector<Patch> patches;
  patches.reserve(grid_.count);
  for (const Cover::Place& place : cover_->places()) {
    const BlockKey& key = place.key;
    Patch patch{.conductance = std::ldexp(Real{1}, key.level * (2 - dimensions)),
                .mass = std::ldexp(Real{1}, -key.level * dimensions),
                .colour = static_cast<int>(dot(key.position, {cells[0], cells[1], cells[2]}) & 1)};
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const std::int64_t across = cover_->across(axis, key.level);
      Beyond beyond = place.sides[face].beyond;
      if (beyond == Beyond::same_level && across * cells[axis] == 1) beyond = Beyond::nothing;
      // Round an odd period, two cells of one colour meet, and neither may see the other change.
      const bool clashes = beyond == Beyond::same_level && across * cells[axis] % 2 == 1 &&
                           key.position[axis] == face % 2 * (across - 1);
      const int local =
          beyond == Beyond::same_level && !clashes ? cover_->number(place.sides[face].ids[0]) : -1;
      patch.beyond[face] = beyond;
      patch.bold_faces |= int{beyond == Beyond::coarser} << face;
      patch.timid_faces |= int{beyond == Beyond::finer || clashes} << face;
      patch.closeness[face] = closeness_to(beyond);
      patch.source[face] = local >= 0           ? local
                           : !spec.active(axis) ? cover_->number(place.id)  // the cell itself
                           : beyond == Beyond::nothing ? ~ends_
                           : is_end(beyond)            ? ~next_end++
                                                       : ~slots_++;
    }
    patches.push_back(patch);
  }
  return patches;
}

void Level::set_constants(Real a, Real b) {
  const MeshSpec& spec = cover_->mesh().spec();
  Vec<3> spacing{};
  for (int axis = 0; axis < 3; ++axis)
    spacing[axis] =
        (spec.upper[axis] - spec.lower[axis]) / (cover_->across(axis, 0) * grid_.cells[axis]);
  for (int axis = 0; axis < 3; ++axis) {
    const auto [p, q] = tangents(axis);
    grid_.conductance[axis] = b * (spacing[p] * spacing[q] / spacing[axis]);
  }
  grid_.mass = a * (spacing[0] * spacing[1] * spacing[2]);
  grid_.stored = nullptr;
}

void Level::reserve_stored(const Stream& stream) {
  grow_to(stream, stored_, "multigrid coefficients", stored_size_);
  grid_.stored = stored_.data();
  for (const Layout& faces : grid_.faces) {
    if (faces.per_patch == 0) clear_values(stream, grid_.stored + faces.first, grid_.cells[0] + 1);
  }
}

void Level::reserve_ends(const Stream& stream) {
  const Mesh& mesh = cover_->mesh();
  const MeshSpec& spec = mesh.spec();
  const bool is_mesh = cover_->is_mesh(grid_.cells);
  std::vector<EndFace> faces;
  std::vector<Real> coordinates;
  for (const Cover::Place& place : cover_->places()) {
    if (std::ranges::none_of(place.sides, is_end, &Cover::Side::beyond)) continue;
    const BlockGeometry block = is_mesh ? mesh.geometry(place.id) : BlockGeometry{};
    Index3 first{};
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = static_cast<int>(coordinates.size());
      const auto total =
          static_cast<double>(cover_->across(axis, place.key.level) * grid_.cells[axis]);
      auto edge = static_cast<double>(place.key.position[axis] * grid_.cells[axis]);
      for (int n = 0; n < grid_.cells[axis]; edge += shape_->width(axis, n++)) {
        coordinates.push_back(
            is_mesh ? block.centroid(mesh.block_shape().ghosts + n * static_cast<Axis>(axis))[axis]
                    : spec.position(axis, (edge + shape_->width(axis, n) / 2) / total));
      }
    }
    for (int face = 0; face < 6; ++face) {
      if (!is_end(place.sides[face].beyond)) continue;
      const auto axis = static_cast<Axis>(face / 2);
      EndFace& end = faces.emplace_back(EndFace{axis, 2 * (face % 2) - 1, grid_.cells, first});
      end.points[axis] = 1;
      end.first[axis] = static_cast<int>(coordinates.size());
      coordinates.push_back((face % 2 == 0 ? spec.lower : spec.upper)[axis]);
    }
  }
  end_faces_.assign(stream, faces);
  end_coordinates_.assign(stream, coordinates);
}

void Level::set_ends(const Stream& stream, const BoundaryLauncher& values) const {
  values(stream,
         {end_faces_.device(), ends_, end_coordinates_.device(), grid_.slot_size, grid_.slots});
}

void Level::clear_ends(const Stream& stream) const {
  clear_values(stream, grid_.slots, std::size_t{1} * ends_ * grid_.slot_size);
}

std::size_t Level::bytes_reserved() const {
  return (vectors_.size() + slot_values_.size() + stored_.size()) * sizeof(Real) +
         patches_.size() * sizeof(Patch);
}

}  // namespace meshpack::detail::mg
