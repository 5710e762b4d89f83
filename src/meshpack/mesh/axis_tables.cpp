#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include <meshpack/mesh/axis_columns.hpp>
#include <meshpack/mesh/axis_tables.hpp>
#include <meshpack/mesh/poles.hpp>

namespace meshpack::detail {
namespace {

/// Gauss and Legendre's rule on [0, 1]. It integrates a sine to rounding even from pole to pole,
/// and unlike a difference of two cosines it loses nothing in a thin cell.
struct GaussRule {
  static constexpr int size = 12;

  GaussRule() {
    for (int n = 0; n < size; ++n) {
      double x = std::cos(std::numbers::pi * (n + 0.75) / (size + 0.5));
      double slope = 0;
      for (int round = 0; round < 6; ++round) {
        double value = 1;
        double previous = 0;
        for (int degree = 1; degree <= size; ++degree) {
          previous = std::exchange(
              value, ((2 * degree - 1) * x * value - (degree - 1) * previous) / degree);
        }
        slope = size * (x * value - previous) / (x * x - 1);
        x -= value / slope;
      }
      nodes[n] = (1 - x) / 2;
      weights[n] = 1 / ((1 - x * x) * slope * slope);
    }
  }

  std::array<double, size> nodes{};
  std::array<double, size> weights{};
};

/// One cell of one axis. Its *scale* is the radius or the sine of θ, where that scales other axes.
struct AxisCell {
  double lower;
  double width;
  std::array<double, 2> face_scales;
  double centroid_scale;
  double mean_scale;
  double length;                  // of its edge, in the coordinate
  double volume;                  // the integral of the scales' product
  std::array<double, 4> moments;  // the means over it of the powers of (x - lower) / width

  double centroid() const { return lower + moments[1] * width; }
};

/// The cells of an axis on one level, continued beyond its ends.
class AxisLine {
 public:
  AxisLine(const MeshSpec& spec, int axis, int level)
      : spec_(spec),
        axis_(axis),
        cells_(spec.active(axis) ? static_cast<std::int64_t>(std::ldexp(spec.cells[axis], level))
                                 : 1),
        wraps_(!spec.active(axis) || spec.periodic(axis)) {}

  bool scales(int scaled) const { return detail::scales(spec_.coordinates, axis_, scaled); }
  /// What a scale gives to a volume, and to a step along another axis.
  double jacobian(double scale) const { return factor(scale, 1) * factor(scale, 2); }
  double factor(double scale, int scaled) const { return scales(scaled) ? scale : 1; }

  /// What a cell gives to the area of a face across another axis.
  double area(const AxisCell& cell, int normal) const {
    if (!scales(normal)) return cell.volume;
    return cell.length * factor(cell.mean_scale, 3 - normal);
  }

  AxisCell cell(std::int64_t index) const {
    const std::int64_t lap = (index >= 0 ? index : index - cells_ + 1) / cells_;
    const bool mirrored = !wraps_ && lap % 2 != 0;
    const std::int64_t within = mirrored ? (lap + 1) * cells_ - 1 - index : index - lap * cells_;
    const double from = face(within + (mirrored ? 1 : 0));
    const double to = face(within + (mirrored ? 0 : 1));
    const double first = spec_.lower[axis_];
    const double last = spec_.upper[axis_];

    static const GaussRule rule;
    AxisCell cell{.lower = lap == 0 ? from
                                    : std::lerp(first, last, static_cast<double>(lap)) +
                                          (mirrored ? last - from : from - first),
                  .width = std::abs(to - from),
                  .face_scales = {scale(from), scale(to)}};
    for (int n = 0; n < GaussRule::size; ++n) {
      const double here = scale(std::lerp(from, to, rule.nodes[n]));
      cell.mean_scale += rule.weights[n] * here;
      double term = rule.weights[n] * jacobian(here);
      for (double& moment : cell.moments) moment += std::exchange(term, term * rule.nodes[n]);
    }
    const double mean_jacobian = cell.moments[0];
    cell.volume = mean_jacobian * cell.width;
    for (double& moment : cell.moments) moment /= mean_jacobian;
    cell.centroid_scale = scale(std::lerp(from, to, cell.moments[1]));
    cell.length = cell.width;
    if (!spec_.active(axis_)) {  // nothing varies along it, so all lies at its centroid
      cell.face_scales = {cell.centroid_scale, cell.centroid_scale};
      cell.length = cell.volume / cell.centroid_scale;
    }
    return cell;
  }

 private:
  double face(std::int64_t index) const {
    return spec_.position(axis_, static_cast<double>(index) / static_cast<double>(cells_));
  }

  double scale(double x) const {
    if (!scales(axis_ + 1)) return 1;
    if (axis_ == 0) return x;
    // The nearest Real to π is the pole.
    const double from_pole = min(x, std::numbers::pi - x);
    return x >= std::numbers::pi_v<Real> ? 0 : std::sin(max(from_pole, 0.0));
  }

  const MeshSpec& spec_;
  int axis_;
  std::int64_t cells_;
  bool wraps_;
};

/// The weights that give the value on the face between the middle two of four cells from their
/// means, exactly for a cubic: Mignone (2014), equation 21.
std::array<double, 4> face_weights(const AxisCell* cells) {
  double rows[4][5]{};  // for each power of the distance from the face, in the upper cell's widths
  rows[0][4] = 1;
  double start = -(cells[0].width + cells[1].width) / cells[2].width;
  for (int n = 0; n < 4; ++n) {
    const double width = cells[n].width / cells[2].width;
    const double m1 = width * cells[n].moments[1];
    const double m2 = width * width * cells[n].moments[2];
    const double m3 = width * width * width * cells[n].moments[3];
    rows[0][n] = 1;
    rows[1][n] = start + m1;
    rows[2][n] = start * (start + 2 * m1) + m2;
    rows[3][n] = start * (start * (start + 3 * m1) + 3 * m2) + m3;
    start += width;
  }
  // The leading minors are those of shorter stencils, and so none vanishes.
  for (int pivot = 0; pivot < 4; ++pivot) {
    for (int row = 0; row < 4; ++row) {
      const double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
      for (int n = 0; n < 5; ++n) rows[row][n] -= factor * rows[pivot][n];
    }
  }
  return {rows[0][4] / rows[0][0], rows[1][4] / rows[1][1], rows[2][4] / rows[2][2],
          rows[3][4] / rows[3][3]};
}

using AxisRow = std::array<double, column::count>;

void set_sizes(AxisRow& row, const MeshSpec& spec, int axis, const AxisLine& line,
               const AxisCell& cell) {
  row[column::face] = cell.lower;
  row[column::centroid] = cell.centroid();
  row[column::width] = cell.width;
  row[column::is_cylindrical] = spec.coordinates == Coordinates::cylindrical ? 1 : 0;
  row[column::inverse_width] = spec.active(axis) ? 1 / cell.width : 0;
  // Each cell around the axis has an edge in it. Unless those agree, a curl has a divergence. They
  // do at a pole; any other axis is a wire that conducts perfectly, whose edges count for nothing.
  const bool is_wire = cell.face_scales[0] == 0 && axis + 1 == azimuth_of(spec.coordinates) &&
                       spec.active(axis + 1) && !is_pole(spec, axis, cell.lower > 0);
  for (int n = 0; n < 3; ++n) {
    const double on_face = line.factor(cell.face_scales[0], n);
    row[column::edge + n] = n == axis ? cell.length : is_wire ? 0 : on_face;
    if (n == 0) continue;
    row[column::curvature + n - 1] = line.scales(n) ? line.area(cell, n) / cell.volume : 0;
    row[column::inverse_scale + n - 1] = 1 / line.factor(cell.centroid_scale, n);
    row[column::inverse_face_scale + n - 1] = on_face > 0 ? 1 / on_face : 0;
  }
  for (const column::Measure measure : {column::plain, column::angular}) {
    double* const its = row.data() + measure * int{column::measure_columns};
    const auto arm = [&](double scale) { return measure == column::angular ? scale : 1; };
    const auto on_face = [&](int side) {
      return line.jacobian(cell.face_scales[side]) * arm(cell.face_scales[side]);
    };
    const double volume = its[column::volume] = cell.volume * arm(cell.centroid_scale);
    for (int n = 0; n < 3; ++n) {
      // A torque's factor is the plain volume, which adds up over fine faces as the pressure needs.
      its[column::area + n] = n == axis                    ? on_face(0)
                              : !line.scales(n)            ? volume
                              : measure == column::angular ? cell.volume
                                                           : line.area(cell, n);
      if (n > 0) its[column::across + n - 1] = its[column::area + n] / volume;
    }
    its[column::lower] = spec.active(axis) ? on_face(0) / volume : 0;
    its[column::upper] = spec.active(axis) ? on_face(1) / volume : 0;
  }
}

/// `cells` points at the row's own, and has two before it and one after.
void set_weights(AxisRow& row, const AxisCell* cells) {
  const AxisCell& cell = cells[0];
  const double m1 = cell.moments[1];
  const double m2 = cell.moments[2];
  const double reach[]{m1 * cell.width, (1 - m1) * cell.width};
  const double gap[]{reach[0] + (1 - cells[-1].moments[1]) * cells[-1].width,
                     reach[1] + cells[1].moments[1] * cells[1].width};
  row[column::inverse_gap] = 1 / gap[0];
  row[column::inverse_span] = 1 / (gap[0] + gap[1]);
  for (int side = 0; side < 2; ++side) {
    row[column::slope_scale + side] = cell.width / gap[side];
    row[column::slope_limit + side] = gap[side] / reach[side];
    row[column::face_reach + side] = reach[side] / cell.width;
  }
  const std::array<double, 4> weights = face_weights(cells - 2);
  row[column::face_weight] = weights[0];
  row[column::face_weight + 1] = weights[2];
  row[column::face_weight + 2] = weights[3];
  // Beyond these ratios of its two sides, a parabola has an extremum within the cell.
  row[column::parabola_limit] = (2 * m1 - m2) / (1 - 2 * m1 + m2);
  row[column::parabola_limit + 1] = (1 - m2) / m2;
}

std::vector<Real> axis_table(const MeshSpec& spec, int axis, int level, std::int64_t position) {
  const std::size_t pitch = table_rows(spec, axis);
  std::vector<Real> table(pitch * column::count);
  std::size_t next = 0;
  const auto add_rows = [&](int its_level, std::int64_t first, int count) {
    const AxisLine line(spec, axis, its_level);
    std::vector<AxisCell> cells;
    for (int n = -2; n <= count; ++n) cells.push_back(line.cell(first + n));
    for (int n = 0; n < count; ++n, ++next) {
      AxisRow row{};
      set_sizes(row, spec, axis, line, cells[n + 2]);
      if (spec.active(axis)) set_weights(row, &cells[n + 2]);
      for (std::size_t at = 0; at < row.size(); ++at)
        table[at * pitch + next] = static_cast<Real>(row[at]);
    }
  };
  const BlockShape shape = spec.block_shape();
  const int padded = shape.padded().upper[axis];
  const std::int64_t first = position * shape.cells[axis] - shape.ghosts[axis];
  add_rows(level, first, padded + 1);
  if (next == pitch) return table;
  add_rows(level + 1, 2 * first, 2 * padded + 1);
  add_rows(level - 1, first >> 1, static_cast<int>(pitch - next));
  return table;
}

}  // namespace

int table_rows(const MeshSpec& spec, int axis) {
  const int padded = spec.block_shape().padded().upper[axis];
  if (spec.max_level == 0 || !spec.active(axis)) return padded + 1;
  return (padded + 1) + (2 * padded + 1) + (padded / 2 + 2);
}

double area_factor(const MeshSpec& spec, int axis, int normal, int level, std::int64_t cell) {
  const AxisLine line(spec, axis, level);
  return line.area(line.cell(cell), normal);
}

void AxisTables::inherit(const AxisTables& earlier) {
  const std::scoped_lock lock(earlier.mutex_);
  inherited_ = earlier.used_;
}

const std::vector<Real>& AxisTables::of(const MeshSpec& spec, int axis, const BlockKey& key) const {
  const Tables::key_type place{axis, spec.active(axis) ? key.level : 0, key.position[axis]};
  const std::scoped_lock lock(mutex_);
  if (const auto found = used_.find(place); found != used_.end()) return *found->second;
  const auto found = inherited_.find(place);
  auto table = found != inherited_.end() ? found->second
                                         : std::make_shared<const std::vector<Real>>(axis_table(
                                               spec, axis, key.level, key.position[axis]));
  return *used_.emplace(place, std::move(table)).first->second;
}

}  // namespace meshpack::detail
