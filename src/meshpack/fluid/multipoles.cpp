#include <algorithm>
#include <cmath>
#include <numbers>

#include <meshpack/algorithm.hpp>
#include <meshpack/fluid/columns.hpp>
#include <meshpack/fluid/multipoles.hpp>

namespace meshpack::fluid::detail {

using Point = Vec<3, double>;
using Range = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>;
using MomentCopies = Kokkos::View<std::int64_t**, MemorySpace>;

constexpr int most_spheres = 65;
/// No moment exceeds the whole mass, which is this many units of the integers that they are summed
/// in. Those sums are the same in any order.
constexpr double units_in_all_mass = 0x1p60;

MESHPACK_INLINE Point point_at(Coordinates coordinates, const Vec<3>& position) {
  const Vec<3> x = to_cartesian(coordinates, position);
  return {x[0], x[1], x[2]};
}

/// Concentric, with radii that grow by one factor.
struct Spheres {
  Point center;
  double least;
  double log_ratio;
  int count;

  MESHPACK_INLINE double radius(int n) const { return least * Kokkos::exp(n * log_ratio); }
  /// The inverse, from -1 to `count`.
  MESHPACK_INLINE double place(double radius) const {
    return min<double>(max(Kokkos::log(radius / least) / log_ratio, -1.0), count);
  }
};

/// Real spherical harmonics in Schmidt's normalisation. None exceeds 1, and for two directions the
/// sum over m of their products is the Legendre polynomial of the angle between them.
struct Harmonics {
  const Vec<2, double>* recurrence;
  int most_degree;
  int most_order;
  int count;

  /// Calls `visit(n, values)` for each l and m, with its cosine and sine times `first` `ratio`^l,
  /// for each of the two elements of those.
  template <class Visit>
  MESHPACK_INLINE void for_each(const Point& direction, Vec<2, double> first,
                                const Vec<2, double>& ratio, const Visit& visit) const {
    double cosine = 1;
    double sine = 0;
    int n = 0;
    for (int m = 0; m <= most_order; ++m) {
      Vec<2, double> power = first;
      double before = 0;
      double legendre = 1;
      for (int l = m; l <= most_degree; ++l, ++n) {
        const Vec<2, double> sizes = legendre * power;
        visit(n, Vec<4, double>{sizes[0] * cosine, sizes[0] * sine, sizes[1] * cosine,
                                sizes[1] * sine});
        const double next = recurrence[n][0] * direction[2] * legendre - recurrence[n][1] * before;
        before = legendre;
        legendre = next;
        power = {power[0] * ratio[0], power[1] * ratio[1]};
      }
      const double norm = m == 0 ? 1 : Kokkos::sqrt((2 * m + 1.0) / (2 * m + 2));
      const double turned = norm * (cosine * direction[0] - sine * direction[1]);
      sine = norm * (cosine * direction[1] + sine * direction[0]);
      cosine = turned;
      first = {first[0] * ratio[0], first[1] * ratio[1]};
    }
  }
};

/// Of a column of cells.
template <bool Uniform>
struct MassAndMoment {
  Pack density;

  MESHPACK_INLINE Vec<4> operator()(const Cell& first) const {
    const BlockGeometry& block = density.geometry(first);
    const Vec<3> x = block.centroid(first.index);
    Real mass = 0;
    Real moment = 0;
    for (int k = 0; k < density.shape().cells[2]; ++k) {
      const Cell cell = first + k * x3;
      const Real part = Kokkos::abs(density(cell)) *
                        (Uniform ? block.cell_volume() : block.cell_volume(cell.index));
      mass += part;
      moment += part * (Uniform ? x[2] + k * block.spacing[2] : block.centroid(cell.index)[2]);
    }
    return {mass, mass * x[0], mass * x[1], moment};
  }
};

/// A clump of cells counts as a point at its centre of mass, which errs at second order. It goes to
/// the nearest sphere around it, and to the nearest within it.
struct AddClump {
  Pack density;
  Index3 width;
  Box clumps;  ///< of a block
  Spheres spheres;
  Harmonics harmonics;
  double units_per_mass;
  MomentCopies copies;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    const Cell clump{static_cast<int>(n / clumps.size()),
                     clumps[static_cast<int>(n % clumps.size())]};
    const BlockGeometry& block = density.geometry(clump);
    Box cells = density.shape().interior();
    for (int axis = 0; axis < 3; ++axis) {
      cells.lower[axis] += clump.index[axis] * width[axis];
      cells.upper[axis] = min(cells.upper[axis], cells.lower[axis] + width[axis]);
    }
    double mass = 0;
    double weight = 0;
    Point moment{};
    for (int k = cells.lower[2]; k < cells.upper[2]; ++k) {
      for (int j = cells.lower[1]; j < cells.upper[1]; ++j) {
        for (int i = cells.lower[0]; i < cells.upper[0]; ++i) {
          const Index3 index{i, j, k};
          const double part = density({clump.block, index}) * block.cell_volume(index);
          mass += part;
          weight += Kokkos::abs(part);
          moment += Kokkos::abs(part) * point_at(block.coordinates, block.centroid(index));
        }
      }
    }
    if (weight > 0) add(n, clump.block, units_per_mass * mass, moment / weight - spheres.center);
  }

  MESHPACK_INLINE void add([[maybe_unused]] std::int64_t clump, int block, double units,
                           const Point& x) const {
    const double radius = Kokkos::sqrt(dot(x, x));
    const int around = min(static_cast<int>(spheres.place(radius) + 1), spheres.count);
    const bool is_within = around < spheres.count;
    const bool is_beyond = around > 0;
    const Vec<2, double> ratio{is_within ? radius / spheres.radius(around) : 0,
                               is_beyond ? spheres.radius(around - 1) / radius : 0};
    int copy = block % copies.extent_int(0);
    KOKKOS_IF_ON_DEVICE((copy = static_cast<int>(clump % copies.extent_int(0));))
    harmonics.for_each(radius > 0 ? x / radius : x, {is_within ? units : 0, units * ratio[1]},
                       ratio, [&](int n, const Vec<4, double>& values) {
                         MESHPACK_UNROLL
                         for (int part = 0; part < 4; ++part) {
                           const auto whole = static_cast<std::int64_t>(values[part]);
                           if (whole == 0) continue;
                           const int moment =
                               4 * ((around - part / 2) * harmonics.count + n) + part;
                           Kokkos::atomic_add(&copies(copy, moment), whole);
                         }
                       });
  }
};

/// It leaves them at zero.
struct JoinCopies {
  MomentCopies copies;
  std::int64_t* sums;

  MESHPACK_INLINE void operator()(std::int64_t moment) const {
    std::int64_t sum = 0;
    for (int copy = 0; copy < copies.extent_int(0); ++copy) {
      sum += copies(copy, moment);
      copies(copy, moment) = 0;
    }
    sums[moment] = sum;
  }
};

struct ValueAtEnd {
  Coordinates coordinates;
  Index3 mirror_ends;
  Spheres spheres;
  Harmonics harmonics;
  const Vec<4, double>* moments;
  double four_pi_g;

  /// A hole gets the slope, since an error in the value would act as a mass within it.
  MESHPACK_INLINE Real operator()(const Vec<3>& position, Axis axis, int outward) const {
    if (mirror_ends[axis] == outward) return 0;
    const Point place = point_at(coordinates, position);
    const Point x = place - spheres.center;
    const double nearest = spheres.place(Kokkos::sqrt(dot(x, x))) + 0.5;
    const int sphere = min(static_cast<int>(nearest), spheres.count - 1);
    if (coordinates == Coordinates::cartesian || axis != x1 || outward > 0)
      return static_cast<Real>(four_pi_g * series(sphere, x));
    if (position[0] == 0) return 0;
    constexpr double share = 1e-3;
    const bool is_ball = coordinates == Coordinates::spherical_polar;
    const Point step = share * Point{place[0], place[1], is_ball ? place[2] : 0};
    return static_cast<Real>((series(sphere, x - step) - series(sphere, x + step)) /
                             (2 * share * position[0]));
  }

  /// The integral of rho / (4 pi distance).
  MESHPACK_INLINE double series(int sphere, const Point& x) const {
    const double distance = Kokkos::sqrt(dot(x, x));
    const double radius = spheres.radius(sphere);
    const double inward = radius / max(distance, 0.99 * spheres.least);
    const Vec<4, double>* const of_sphere = moments + sphere * harmonics.count;
    double sum = 0;
    harmonics.for_each(
        distance > 0 ? x / distance : x, {inward, 1}, {inward, distance / radius},
        [&](int n, const Vec<4, double>& values) { sum += dot(values, of_sphere[n]); });
    return sum / (4 * std::numbers::pi * radius);
  }
};

namespace {

/// On a curved mesh it is on the axis, or at the origin; and it is in every plane of symmetry.
Point center_of_expansion(const MeshSpec& domain, const Surroundings& around,
                          std::span<const Real> mass_and_moment) {
  Point center{};
  if (domain.coordinates == Coordinates::spherical_polar) return center;
  for (int axis = domain.coordinates == Coordinates::cartesian ? 0 : 2; axis < 3; ++axis) {
    center[axis] = around.mirrors[axis] < 0   ? domain.lower[axis]
                   : around.mirrors[axis] > 0 ? domain.upper[axis]
                                              : mass_and_moment[1 + axis] / mass_and_moment[0];
  }
  return center;
}

/// From the nearest point of the boundary to the farthest, 5% apart if that is not too many.
Spheres spheres_to_boundary(const MeshSpec& domain, const Surroundings& around,
                            const Point& center) {
  const bool is_curved = domain.coordinates != Coordinates::cartesian;
  const bool is_ball = domain.coordinates == Coordinates::spherical_polar;
  double nearest = INFINITY;
  Point farthest{};
  if (is_curved) {
    nearest = around.has_hole ? domain.lower[0] : domain.upper[0];
    farthest[0] = domain.upper[0];
  }
  for (int axis = is_ball ? 3 : is_curved ? 2 : 0; axis < 3; ++axis) {
    for (const int end : {-1, 1}) {
      const double distance = end * ((end < 0 ? domain.lower : domain.upper)[axis] - center[axis]);
      if (around.mirrors[axis] != end) nearest = min(nearest, distance);
      farthest[axis] = max(farthest[axis], distance);
    }
  }
  const double most = std::sqrt(dot(farthest, farthest));
  const double span = (domain.upper[1] - domain.lower[1]) * (1 + std::abs(around.mirror_ends[1]));
  const bool has_cones = is_ball && domain.active(1) && span < 0.99999 * std::numbers::pi;
  if (!around.has_hole) nearest = max(has_cones ? 0 : nearest, 1e-3 * most);

  const double log_range = std::log(most / nearest);
  const int gaps = min(static_cast<int>(std::ceil(log_range / 0.05)), most_spheres - 1);
  return {center, nearest, gaps > 0 ? log_range / gaps : 1, gaps + 1};
}

Index3 clump_width(const MeshSpec& domain) {
  Index3 width{1, 1, 1};
  for (int axis = 0; axis < 3 && domain.uniform(); ++axis)
    width[axis] = std::clamp(domain.cells[axis] / 8, 1, 4);
  return width;
}

/// An image in x, y or z doubles a moment that is even along it, and cancels one that is odd.
Vec<2, double> weights_with_images(const Surroundings& around, int l, int m) {
  const auto image = [&](int axis, int oddness) {
    return around.mirrors[axis] == 0 ? 1 : oddness % 2 == 0 ? 2 : 0;
  };
  const double both = m % around.order_step == 0 ? around.copies * image(2, l + m) : 0;
  return {both * image(0, m) * image(1, 0), both * image(0, m + 1) * image(1, 1)};
}

}  // namespace

Multipoles::Multipoles(const Surroundings& around, int degree, double four_pi_g)
    : around_(around),
      most_degree_(min(degree, around.most_degree)),
      most_order_(min(most_degree_, around.most_order)),
      four_pi_g_(four_pi_g) {
  std::vector<Vec<2, double>> recurrence;
  for (int m = 0; m <= most_order_; ++m) {
    for (int l = m; l <= most_degree_; ++l) {
      harmonics_.push_back({l, weights_with_images(around, l, m)});
      recurrence.push_back(Vec<2, double>{2.0 * l + 1, std::sqrt(l * l - m * m)} /
                           std::sqrt((l + 1) * (l + 1) - m * m));
    }
  }
  const std::size_t count = recurrence.size();
  recurrence_ = DeviceView<Vec<2, double>*>("harmonics", count);
  Kokkos::deep_copy(recurrence_,
                    Kokkos::View<Vec<2, double>*, Kokkos::HostSpace>(recurrence.data(), count));
  copies_ = MomentCopies("copies of moments", 32, 4 * count * most_spheres);
  sums_ = DeviceView<std::int64_t*>("sums of moments", 4 * count * most_spheres);
  moments_ = DeviceView<Moments*>("moments", count * most_spheres);
  Kokkos::fence();
}

EllipticEnds Multipoles::ends() const {
  EllipticEnds ends{};
  for (int axis = 0; axis < 3; ++axis) {
    if (around_.mirror_ends[axis] != 0)
      ends[axis][around_.mirror_ends[axis] > 0 ? 1 : 0] = EllipticEnd::neumann;
  }
  if (around_.has_hole) ends[0][0] = EllipticEnd::neumann;
  return ends;
}

std::vector<std::int64_t> Multipoles::collect(const Stream& stream, const Communicator& ranks,
                                              int count) {
  Kokkos::parallel_for("meshpack: join moments", Range(stream.space(), 0, count),
                       JoinCopies{copies_, sums_.data()});
  std::vector<std::int64_t> sums(count);
  copy(stream, Kokkos::View<std::int64_t*, Kokkos::HostSpace>(sums.data(), count),
       Kokkos::subview(sums_, std::pair(0, count)));
  ranks.all_reduce(sums, Reduction::sum);
  return sums;
}

void Multipoles::set_boundary_values(const Stream& stream, const Pack& density,
                                     EllipticSolver& solver) {
  const MeshSpec& domain = density.mesh().spec();
  const auto add_up = [&](const auto& body) {
    return reduce_over_cells(stream, memory_, "meshpack: centre of mass", density,
                             first_of_columns(density), body);
  };
  CollectiveFuture totals = domain.uniform() ? add_up(MassAndMoment<true>{density})
                                             : add_up(MassAndMoment<false>{density});
  const double mass = totals.values()[0];
  if (!(mass > 0 && std::isfinite(mass)))
    throw Error("self-gravity needs a total mass that is positive and finite");
  const Spheres spheres =
      spheres_to_boundary(domain, around_, center_of_expansion(domain, around_, totals.values()));
  const int count = static_cast<int>(harmonics_.size());
  const Harmonics harmonics{recurrence_.data(), most_degree_, most_order_, count};

  const Index3 width = clump_width(domain);
  Box clumps;
  for (int axis = 0; axis < 3; ++axis)
    clumps.upper[axis] = (density.shape().cells[axis] + width[axis] - 1) / width[axis];
  // A block has too few of them to fill a team of `for_each_cell`.
  Kokkos::parallel_for(
      "meshpack: multipole moments",
      Range(stream.space(), 0, std::int64_t{density.blocks()} * clumps.size()),
      AddClump{density, width, clumps, spheres, harmonics, units_in_all_mass / mass, copies_});
  const std::vector<std::int64_t> sums =
      collect(stream, density.mesh().communicator(), 4 * count * spheres.count);

  // Each sphere takes over what is within the one before, and what is beyond the one after.
  std::vector<Moments> moments(sums.size() / 4);
  for (int n = 0; n < count; ++n) {
    for (int part = 0; part < 4; ++part) {
      const int beyond = part / 2;
      const double unit = harmonics_[n].weights[part % 2] * mass / units_in_all_mass;
      const double decay = std::exp(-(harmonics_[n].degree + beyond) * spheres.log_ratio);
      double moment = 0;
      for (int step = 0; step < spheres.count; ++step) {
        const int entry = (beyond == 0 ? step : spheres.count - 1 - step) * count + n;
        moment = decay * moment + unit * static_cast<double>(sums[4 * entry + part]);
        moments[entry][part] = moment;
      }
    }
  }
  copy(stream, Kokkos::subview(moments_, std::pair(0, spheres.count * count)),
       Kokkos::View<const Moments*, Kokkos::HostSpace>(moments.data(), moments.size()));
  solver.set_boundary_values(ValueAtEnd{domain.coordinates, around_.mirror_ends, spheres, harmonics,
                                        moments_.data(), four_pi_g_});
}

}  // namespace meshpack::fluid::detail
