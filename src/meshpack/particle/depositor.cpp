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

/// One component's amounts, and what they give to the cells around them.
struct Donors {
  Pack pack;
  ParticlePack particles;
  const Real* amounts;
  Shares* chunk_sums;
  Cloud cloud;

  /// Of some of one cell's particles.
  MESHPACK_INLINE Shares sum(const ParticleRange& range, const Cell& cell) const {
    const Vec<3> center = pack.position(cell);
    const Vec<3> inverse_spacing = pack.geometry(cell.block).inverse_spacing;
    Shares total{};
    for (int n = range.begin; n < range.end; ++n) {
      const Vec<3> place = times(particles[n].position() - center, inverse_spacing);
      Vec<3, Vec<3>> weights;
      MESHPACK_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        weights[axis] =
            shares_along(pack.shape().active(axis) ? cloud : Cloud::nearest_point, place[axis]);
      MESHPACK_UNROLL
      for (int m = 0; m < Shares::size; ++m)
        total[m] += amounts[n] * weights[2][m / 9] * weights[1][m / 3 % 3] * weights[0][m % 3];
    }
    return total;
  }
};

struct SumChunks {
  Donors donors;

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
struct DepositColor {
  Donors donors;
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

    const Real inverse_volume = 1 / donors.pack.geometry(cell.block).cell_volume();
    Real* const density = &donors.pack(cell, component);
    MESHPACK_UNROLL
    for (int m = 0; m < Shares::size; ++m) {
      const Index3 offset = all_directions()[m];
      if (offsets.contains(offset))
        density[dot(offset, donors.pack.strides())] += total[m] * inverse_volume;
    }
  }
};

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
/// periodic, it moves to its mirror image.
struct MakeSpill {
  Pack pack;
  CellNumbers numbers;
  Litters litters;
  Vec<3, DomainAxis> axes;
  Vec<FieldProperties::most_vectors, int> vectors;
  int vector_count;
  Vec<3, std::uint64_t> odd;  ///< the components whose parity is -1

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    const ParticleArrays& spill = litters.newborn.arrays;
    const Cell cell = numbers.cell(litters.cell_of(n));
    const BlockGeometry& geometry = pack.geometry(cell.block);
    spill.integer(spill_level, n) = geometry.level;
    for (int v = 0; v < pack.variables(); ++v)
      spill.real(spill_amount + v, n) = pack(cell, v) * geometry.cell_volume();
    for (int axis = 0; axis < 3; ++axis) {
      Real x = geometry.center(axis, cell.index[axis]);
      const int outward = (x > axes[axis].upper) - (x < axes[axis].lower);
      const End end = outward > 0 ? axes[axis].above : axes[axis].below;
      if (end != End::periodic) x = geometry.center(axis, cell.index[axis] - outward);
      spill.real(axis, n) = x - geometry.spacing[axis] / 4;
      if (outward == 0 || end != End::reflecting) continue;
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
        pack(cell, v) += share * arrays.real(spill_amount + v, n) / geometry.cell_volume();
    }
  }

  KOKKOS_FUNCTION void operator()(const Cell& cell) const {
    const BlockShape& shape = pack.shape();
    Cell lowest_sibling = cell;
    Real share = 1;
    bool near_surface = false;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!shape.active(axis)) continue;
      const int index = cell.index[axis] - shape.ghosts[axis];
      near_surface = near_surface || index < 2 || index >= shape.cells[axis] - 2;
      lowest_sibling.index[axis] -= index % 2;
      share /= 2;
    }
    if (!near_surface) return;
    absorb(cell, cell, false, 1);
    if (pack.geometry(cell.block).level > 0) absorb(cell, lowest_sibling, true, share);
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
  const Box colors{interior.lower, interior.lower + offsets.extent()};
  for (int component = 0; component < field.components(); ++component) {
    const Real* const amounts = amounts_.data() + std::int64_t{particles.size()} * component;
    const Donors donors{pack, particles, amounts, chunk_sums_.data(), options.cloud};
    launch(stream, "meshpack::sum crowded cells", particles.size() / chunk_length,
           SumChunks{donors});
    for (int color = 0; color < colors.size(); ++color) {
      Box lattice;
      for (int axis = 0; axis < 3; ++axis)
        lattice.upper[axis] =
            divide_up(interior.upper[axis] - colors[color][axis], offsets.extent()[axis]);
      launch(stream, "meshpack::deposit", pack.blocks() * lattice.size(),
             DepositColor{donors, component, offsets, colors[color], {lattice}});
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
  MakeSpill make{pack, {region}, spill.conceive_litters(stream), domain_axes(pack.mesh().spec())};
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
