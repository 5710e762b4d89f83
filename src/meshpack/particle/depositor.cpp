#include <type_traits>

#include <fmt/core.h>

#include <meshpack/field/loops.hpp>
#include <meshpack/particle/depositor.hpp>

namespace meshpack::detail {
namespace {

// A crowded cell's particles are first summed in whole chunks of this many, counted from its first.
// Chunks do not overlap, so the place where one starts, over this length, numbers it.
constexpr int chunk_length = 256;

// The columns of a spill, after the position and the id.
constexpr int spill_amount = 3;
constexpr int spill_level = 1;

/// For the cells below, at and above a particle that is `d` cells from the centre of its own.
MESHPACK_INLINE Vec<3> shares_along(Cloud cloud, Real d) {
  if (cloud == Cloud::nearest_point) return {0, 1, 0};
  if (cloud == Cloud::triangular) return cloud_weights<Cloud::triangular>(d + Real(0.5));
  const Real distance = Kokkos::abs(d);
  return {(distance - d) / 2, 1 - distance, (distance + d) / 2};
}

/// Those shares for the particles of a cell on a uniform mesh.
class EvenShares {
 public:
  MESHPACK_INLINE EvenShares(const Pack& pack, const Cell& cell)
      : center_(pack.position(cell)), inverse_spacing_(pack.geometry(cell).inverse_spacing) {}

  MESHPACK_INLINE Vec<3> operator()(Cloud cloud, int axis, Real x) const {
    return shares_along(cloud, (x - center_[axis]) * inverse_spacing_[axis]);
  }

 private:
  Vec<3> center_;
  Vec<3> inverse_spacing_;
};

/// On any other mesh a particle's place is measured in volume, and a neighbour takes in proportion
/// to its own. Particles that fill two cells evenly then give as much one way as the other, and so
/// an even density, even beside an axis.
class SharesByVolume {
 public:
  MESHPACK_INLINE SharesByVolume(const Pack& pack, const Cell& cell)
      : block_(pack.geometry(cell)), index_(cell.index) {}

  MESHPACK_INLINE Vec<3> operator()(Cloud cloud, int axis, Real x) const {
    if (cloud == Cloud::nearest_point) return {0, 1, 0};
    const Real* const faces = column_of(block_, axis, column::face) + index_[axis];
    const Real* const volumes = column_of(block_, axis, column::volume) + index_[axis];
    const Vec<3> even =
        shares_along(cloud, volume_between(axis, faces[0], x) / volumes[0] - Real(0.5));
    const Real below = even[0] * 2 * volumes[-1] / (volumes[-1] + volumes[0]);
    const Real above = even[2] * 2 * volumes[1] / (volumes[1] + volumes[0]);
    return {below, 1 - below - above, above};
  }

 private:
  /// What an axis gives to it.
  MESHPACK_INLINE Real volume_between(int axis, Real a, Real b) const {
    if (!scales(block_.coordinates, axis, axis + 1)) return b - a;
    if (axis == 1) return 2 * Kokkos::sin((a + b) / 2) * Kokkos::sin((b - a) / 2);
    const bool spherical = block_.coordinates == Coordinates::spherical_polar;
    return (b - a) * (spherical ? (a * a + a * b + b * b) / 3 : (a + b) / 2);
  }

  const BlockGeometry& block_;
  Index3 index_;
};

/// One component's amounts, and what they give to the cells around them.
template <class SharesInCell>
struct Donors {
  Pack pack;
  ParticlePack particles;
  const Real* amounts;
  Shares* chunk_sums;
  Cloud cloud;

  /// Of some of one cell's particles.
  MESHPACK_INLINE Shares sum(const ParticleRange& range, const Cell& cell) const {
    const SharesInCell shares(pack, cell);
    Shares total{};
    for (int n = range.begin; n < range.end; ++n) {
      const Vec<3> x = particles[n].position();
      Vec<3, Vec<3>> weights;
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        weights[axis] =
            shares(pack.shape().active(axis) ? cloud : Cloud::nearest_point, axis, x[axis]);
      MESHPACK_UNROLL
      for (int m = 0; m < Shares::size; ++m)
        total[m] += amounts[n] * weights[2][m / 9] * weights[1][m / 3 % 3] * weights[0][m % 3];
    }
    return total;
  }
};

template <class SharesInCell>
struct SumChunks {
  Donors<SharesInCell> donors;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    // A chunk that starts in a stretch of its own length holds that stretch's last particle.
    const int last = static_cast<int>(n + 1) * chunk_length - 1;
    const Cell cell = donors.particles[last].cell();
    const ParticleRange range = donors.particles.in_cell(cell);
    const int start = last - (last - range.begin) % chunk_length;
    if (range.end - start >= chunk_length)
      donors.chunk_sums[n] = donors.sum({start, start + chunk_length}, cell);
  }
};

/// Deposits the particles of cells that are so far apart that their clouds do not overlap.
template <class SharesInCell>
struct DepositColor {
  Donors<SharesInCell> donors;
  int component;
  Box offsets;  // of the cells that a cloud may touch
  Index3 first;
  CellNumbers lattice;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    Cell cell = lattice.cell(static_cast<int>(n));
    cell.index = first + times(cell.index, offsets.extent());
    ParticleRange rest = donors.particles.in_cell(cell);
    if (rest.size() == 0) return;
    const int begin = rest.begin;
    rest.begin = rest.end - rest.size() % chunk_length;
    Shares total = donors.sum(rest, cell);
    for (int start = begin; start < rest.begin; start += chunk_length)
      total += donors.chunk_sums[start / chunk_length];

    const BlockGeometry& block = donors.pack.geometry(cell);
    const Real own_inverse_volume = 1 / block.cell_volume(cell.index);
    Real* const density = &donors.pack(cell, component);
    MESHPACK_UNROLL
    for (int m = 0; m < Shares::size; ++m) {
      const Index3 offset = all_directions()[m];
      if (!offsets.contains(offset)) continue;
      density[dot(offset, donors.pack.strides())] +=
          std::is_same_v<SharesInCell, EvenShares>
              ? total[m] * own_inverse_volume
              : total[m] / block.cell_volume(cell.index + offset);
    }
  }
};

/// Adds one component to the cells at these offsets from each particle's.
template <class SharesInCell>
void deposit_component(const Stream& stream, const Donors<SharesInCell>& donors, int component,
                       const Box& offsets) {
  launch(stream, "meshpack::sum crowded cells", donors.particles.size() / chunk_length,
         SumChunks<SharesInCell>{donors});
  const Box interior = donors.pack.shape().interior();
  const Box colors{interior.lower, interior.lower + offsets.extent()};
  for (int color = 0; color < colors.size(); ++color) {
    Box lattice;
    for (int axis = 0; axis < 3; ++axis)
      lattice.upper[axis] =
          divide_up(interior.upper[axis] - colors[color][axis], offsets.extent()[axis]);
    launch(stream, "meshpack::deposit", donors.pack.blocks() * lattice.size(),
           DepositColor<SharesInCell>{donors, component, offsets, colors[color], {lattice}});
  }
}

struct ClearDensities {
  Pack pack;
  Box spared;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    for (int v = 0; v < pack.variables() && !spared.contains(cell.index); ++v) pack(cell, v) = 0;
  }
};

struct CountSpill {
  Pack pack;
  CellNumbers numbers;
  std::int64_t* counts;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const bool is_ghost = !pack.shape().interior().contains(cell.index);
    bool spills = false;
    for (int v = 0; is_ghost && v < pack.variables(); ++v) spills = spills || pack(cell, v) != 0;
    counts[numbers(cell)] = spills;
  }
};

/// A spill lies in the lowest of the finer cells that its cell may cover. Beyond an end that is not
/// periodic, it moves to its mirror image; beyond a pole, also by half a turn.
struct MakeSpill {
  Pack pack;
  CellNumbers numbers;
  Litters litters;
  Vec<3, DomainAxis> axes;
  bool has_levels;
  Vec<FieldProperties::most_vectors, int> vectors;
  int vector_count;
  Vec<3, std::uint64_t> odd;  ///< the components whose parity is -1

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    const ParticleArrays& spill = litters.newborn.arrays;
    const Cell cell = numbers.cell(litters.cell_of(n));
    const BlockGeometry& geometry = pack.geometry(cell.block);
    spill.integer(spill_level, n) = geometry.level;
    for (int v = 0; v < pack.variables(); ++v)
      spill.real(spill_amount + v, n) = pack(cell, v) * geometry.cell_volume(cell.index);
    bool crosses_pole = false;
    for (int axis = 0; axis < 3; ++axis) {
      const Real x = geometry.center(axis, cell.index[axis]);
      const int outward = (x > axes[axis].upper) - (x < axes[axis].lower);
      const End end = outward > 0 ? axes[axis].above : axes[axis].below;
      const int index = cell.index[axis] - (end == End::periodic ? 0 : outward);
      const bool turns = crosses_pole;
      spill.real(axis, n) =
          (has_levels && axes[axis].active ? geometry.half_centroid(axis, pack.shape(), index, 0)
                                           : geometry.center(axis, index)) +
          (turns ? half_turn : 0);
      crosses_pole = outward != 0 && end == End::polar;
      const bool mirrored = crosses_pole || (outward != 0 && end == End::reflecting);
      if (mirrored == turns) continue;
      for (int v = 0; v < vector_count; ++v) spill.real(spill_amount + vectors[v] + axis, n) *= -1;
      for (int v = 0; v < min(pack.variables(), 64); ++v) {
        if (odd[axis] >> v & 1) spill.real(spill_amount + v, n) *= -1;
      }
    }
  }
};

struct AbsorbSpill {
  Pack pack;
  ParticlePack spill;
  ParticleArrays arrays;

  /// Adds the spills in `from` that are of a coarser level, or else the others.
  MESHPACK_INLINE void absorb(const Cell& cell, const Cell& from, bool coarser, Real share) const {
    const BlockGeometry& geometry = pack.geometry(cell.block);
    const ParticleRange range = spill.in_cell(from);
    for (int n = range.begin; n < range.end; ++n) {
      if ((arrays.integer(spill_level, n) < geometry.level) != coarser) continue;
      for (int v = 0; v < pack.variables(); ++v)
        pack(cell, v) +=
            share * arrays.real(spill_amount + v, n) / geometry.cell_volume(cell.index);
    }
  }

  KOKKOS_FUNCTION void operator()(const Cell& cell) const {
    const BlockShape& shape = pack.shape();
    Cell lowest_sibling = cell;
    int split_axes = 0;
    Real share = 1;
    bool near_surface = false;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!shape.active(axis)) continue;
      const int index = cell.index[axis] - shape.ghosts[axis];
      near_surface = near_surface || index < 2 || index >= shape.cells[axis] - 2;
      lowest_sibling.index[axis] -= index % 2;
      split_axes |= 1 << axis;
      share /= 2;
    }
    if (!near_surface) return;
    absorb(cell, cell, false, 1);
    const BlockGeometry& block = pack.geometry(cell);
    if (block.level == 0) return;
    if (!block.uniform())
      share = share_of_parent(block, shape, cell.index, column::volume, split_axes);
    absorb(cell, lowest_sibling, true, share);
  }
};

}  // namespace

Real* Depositor::amounts(const Stream& stream, const Field& field, int components) {
  store_.settle(stream);
  stream.wait_for(finished_);
  const std::size_t size = store_.size();
  store_.fields().mesh().communicator().agree([&] {
    if (field.staggered() || field.has(Property::sparse) || field.properties().integer) {
      throw Error(fmt::format("particles cannot deposit into field '{}', which is {}", field.name(),
                              field.staggered()            ? "staggered"
                              : field.properties().integer ? "integer"
                                                           : "sparse"));
    }
    if (field.properties().parity.size() > 64) {
      throw Error(fmt::format("field '{}' has a parity, so particles deposit at most 64 components",
                              field.name()));
    }
    if (field.components() != components) {
      throw Error(fmt::format("field '{}' has {} components, but the particles deposit {}",
                              field.name(), field.components(), components));
    }
    store_.fields().pack(stream, field);
    grow_to(stream, amounts_, "amounts to deposit", size * components);
    grow_to(stream, chunk_sums_, "sums of deposits", size / chunk_length);
  });
  return amounts_.data();
}

void Depositor::finish(const Stream& stream, const Field& field, const DepositOptions& options) {
  const Pack pack = store_.fields().pack(stream, field);
  const ParticlePack particles = store_.pack(stream);
  const Box interior = pack.shape().interior();
  const bool spills = options.cloud != Cloud::nearest_point;
  const Index3 one{1, 1, 1};
  const Index3 reach = spills ? pack.shape().refinement() - one : Index3{};
  const Box offsets{-reach, reach + one};
  const Box region{interior.lower - reach, interior.upper + reach};
  for_each_cell(stream, "meshpack::clear densities", pack, region,
                ClearDensities{pack, options.add ? interior : Box{}});
  for (int component = 0; component < field.components(); ++component) {
    const Real* const amounts = amounts_.data() + std::int64_t{particles.size()} * component;
    const auto deposit = [&]<class SharesInCell>(std::type_identity<SharesInCell>) {
      const Donors<SharesInCell> donors{pack, particles, amounts, chunk_sums_.data(),
                                        options.cloud};
      deposit_component(stream, donors, component, offsets);
    };
    if (pack.mesh().spec().uniform()) {
      deposit(std::type_identity<EvenShares>{});
    } else {
      deposit(std::type_identity<SharesByVolume>{});
    }
  }
  if (spills) collect_spill(stream, field, pack, region);
  finished_.record(stream);
}

void Depositor::collect_spill(const Stream& stream, const Field& field, const Pack& pack,
                              const Box& region) {
  const ParticleColumns columns{spill_amount + field.components(), spill_level + 1};
  ParticleStore& spill = spills_
                             .try_emplace(field.components(), store_.fields(),
                                          store_.name() + " spill", columns, store_.options())
                             .first->second;
  spill.clear();

  for_each_cell(stream, "meshpack::count spill", pack, region,
                CountSpill{pack, {region}, spill.litter_sizes(stream, region)});
  const MeshSpec& spec = pack.mesh().spec();
  MakeSpill make{
      pack, {region}, spill.conceive_litters(stream), domain_axes(spec), spec.max_level > 0};
  for (const int first : field.properties().vectors) make.vectors[make.vector_count++] = first;
  const std::vector<Index3>& parity = field.properties().parity;
  for (int n = 0; n < std::ssize(parity); ++n) {
    for (int axis = 0; axis < 3; ++axis) make.odd[axis] |= std::uint64_t{parity[n][axis] < 0} << n;
  }
  launch(stream, "meshpack::make spill", make.litters.newborn.count, make);
  spill.admit(stream, make.litters.newborn);
  for_each_cell(stream, "meshpack::absorb spill", pack,
                AbsorbSpill{pack, spill.pack(stream), spill.arrays()});
}

}  // namespace meshpack::detail
