// What is wrong with a file's values. The message does not depend on the count of ranks.
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include <meshpack/fluid/from_file/sampler.hpp>
#include <meshpack/fluid/from_file/sizes.hpp>

namespace meshpack::fluid::detail::from_file {
namespace {

/// The first of the largest values of some measure, and where the file has it.
struct Largest {
  double value = 0;
  int block = 0;
  Index3 index{};
  int axis = 0;

  void consider(const Largest& other) {
    if (other.value > value) *this = other;
  }
  void join(const Communicator& ranks) {
    const Largest mine = std::exchange(*this, Largest{});
    for (const Largest& each : ranks.all_gather<Largest>({&mine, 1})) consider(each);
  }
};

struct FieldMeasures {
  Largest strength;
  Largest divergence;  ///< times the least width of the cell
  Largest variation;   ///< of a component that is known only at centres
  Largest mismatch;    ///< between periodic ends
};

/// Calls `visit(block, first, extent)` for this rank's share of the file, in parts of bounded size.
template <class Visit>
void for_own_share(const Communicator& ranks, const Source& source, const Visit& visit) {
  const Index3 step = source.grid.step();
  const int side = 1 << (18 / dot(step, step));
  Box parts;
  for (int axis = 0; axis < 3; ++axis)
    parts.upper[axis] = (source.block_cells[axis] - 1) / side + 1;
  const std::int64_t total = std::ssize(source.blocks) * parts.size();
  ranks.agree([&] {
    const std::int64_t end = total * (ranks.rank() + 1) / ranks.size();
    for (std::int64_t n = total * ranks.rank() / ranks.size(); n < end; ++n) {
      const Index3 first = side * parts[static_cast<int>(n % parts.size())];
      Index3 extent = source.block_cells - first;
      for (int& cells : extent.values) cells = min(cells, side);
      visit(static_cast<int>(n / parts.size()), first, extent);
    }
  });
}

void check_numbers(const Source& source, const Patch& patch, int block, const Index3& first) {
  const auto check = [&](const std::optional<Column>& column, const Values& values, int n,
                         const Index3& extent, bool positive) {
    if (!column) return;
    for_each_within(extent, [&](const Index3& at) {
      const Real value = values(n, at);
      if (std::isfinite(value) && (!positive || value > 0)) return;
      source.refuse(fmt::format("{} is {} {}, but must be {}", column->label, value,
                                source.place(*column, block, first + at),
                                std::isfinite(value) ? "positive" : "finite"));
    });
  };
  const Index3& extent = patch.region.extent;
  for (int n = 0; n < patch.cells.components; ++n) {
    check(source.cells[n], patch.cells, n, extent,
          n == 0 || (n == Layout::energy && source.layout.has_energy));
  }
  for (int axis = 0; axis < patch.faces.components; ++axis)
    check(source.faces[axis], patch.faces, axis, extent + along(patch.step, axis), false);
}

void check_heat(const Source& source, const Patch& patch, int block, const Index3& first) {
  const Column& energy = *source.cells[Layout::energy];
  for_each_within(patch.region.extent, [&](const Index3& at) {
    if (patch.internal_energy(at) > 0) return;
    source.refuse(fmt::format("{} leaves no positive pressure {}", energy.label,
                              source.place(energy, block, first + at)));
  });
}

void measure_field(const Source& source, const Patch& patch, int block, const Index3& first,
                   FieldMeasures& field) {
  const Sizes sizes(source.grid, patch.region);
  for_each_within(patch.region.extent, [&](const Index3& at) {
    double width = std::numeric_limits<double>::max();
    for (int axis = 0; axis < 3; ++axis) {
      if (patch.step[axis] != 0) width = min(width, sizes.width(axis, at));
    }
    const double divergence = sizes.divergence(patch.faces, at);
    field.divergence.consider({width * std::abs(divergence), block, first + at});
    for (int axis = 0; axis < 3; ++axis) {
      const Real face = patch.faces(axis, at);
      field.strength.consider({std::abs(face)});
      field.strength.consider({std::abs(patch.faces(axis, at + along(patch.step, axis)))});
      const int n = source.layout.field() + axis;
      if (source.cells[n])
        field.variation.consider({std::abs(patch.cells(n, at) - face), block, first + at, axis});
    }
  });
}

/// Both ends are compared, since only the coarser side of a snapshot can see a difference.
void compare_ends(const Sampler& sample, int block, const Index3& first, const Index3& extent,
                  Largest& mismatch) {
  const Source& source = sample.source;
  const Region whole = region_of(source.blocks[block], source.block_cells);
  for (int end = 0; end < 6; ++end) {
    const int axis = end / 2;
    const int upper = end % 2;
    if (!source.faces[axis] || !source.grid.domain.active(axis) ||
        !source.grid.domain.periodic(axis))
      continue;
    const std::int64_t plane = whole.lower[axis] + first[axis] + std::int64_t{upper} * extent[axis];
    if (plane != upper * source.grid.cells(whole.level)[axis]) continue;
    const Index3 normal = along(source.grid.step(), axis);
    const Index3 corner = first + upper * (extent[axis] - 1) * normal;
    const Patch inside = source.read(block, corner, extent - (extent[axis] - 1) * normal);
    Region beyond = inside.region;
    beyond.lower[axis] += 2 * upper - 1;
    const Patch outside = sample(beyond);
    for_each_within(beyond.extent, [&](const Index3& at) {
      const Index3 face = at + upper * normal;
      const Real difference =
          inside.faces(axis, face) - outside.faces(axis, at + (1 - upper) * normal);
      mismatch.consider({std::abs(difference), block, corner + face, axis});
    });
  }
}

/// Relative to the field's strength. The difference of a potential magnifies its rounding by about
/// the count of cells, for which single and double precision have room.
double tolerance_for(double epsilon) {
  if (epsilon > std::numeric_limits<float>::epsilon()) return 8 * epsilon;
  if (MESHPACK_SINGLE_PRECISION) return 1e-3;
  return epsilon > std::numeric_limits<double>::epsilon() ? 1e-4 : 1e-8;
}

/// Returns whether the field needs cleaning.
bool judge_field(const Source& source, const FieldMeasures& field) {
  double epsilon = 0;
  std::string labels;
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<Column>& column = source.faces[axis];
    if (!column || !source.grid.domain.active(axis)) continue;
    epsilon = max(epsilon, source.file.epsilon(column->dataset));
    if (!labels.ends_with(column->label)) labels += (labels.empty() ? "" : ", ") + column->label;
  }
  const double strength = field.strength.value;
  const double noise = MESHPACK_SINGLE_PRECISION ? 1e-5 : 1e-12;
  const double tolerance = tolerance_for(epsilon);

  if (const Largest& worst = field.variation; worst.value > noise * strength) {
    const Column& column = *source.cells[source.layout.field() + worst.axis];
    source.refuse(fmt::format(
        "{} varies, and is only at the cells' centres; add 'face_field' to the variables of the "
        "output that wrote it, or name a checkpoint instead",
        column.label));
  }
  if (const Largest& worst = field.divergence; worst.value > tolerance * strength) {
    source.refuse(fmt::format(
        "the field in {} has a divergence of {:.3g} times its strength over a cell's width {}, and "
        "its type allows {:.3g}; make it the curl of a vector potential on the cells' edges",
        labels, worst.value / strength, source.place(*source.cells[0], worst.block, worst.index),
        tolerance));
  }
  if (const Largest& worst = field.mismatch; worst.value > tolerance * strength) {
    const Column& column = *source.faces[worst.axis];
    source.refuse(fmt::format("x{} is periodic, but {} differs between its two ends, by {:.3g} {}",
                              worst.axis + 1, column.label, worst.value,
                              source.place(column, worst.block, worst.index)));
  }
  return epsilon > std::numeric_limits<Real>::epsilon() ||
         max(field.divergence.value, field.mismatch.value) > noise * strength;
}

}  // namespace

bool check_values(const Communicator& ranks, const Sampler& sample) {
  const Source& source = sample.source;
  const Layout& layout = source.layout;
  FieldMeasures field;
  for_own_share(ranks, source, [&](int block, const Index3& first, const Index3& extent) {
    Patch patch = source.read(block, first, extent);
    check_numbers(source, patch, block, first);
    if (layout.magnetized) measure_field(source, patch, block, first, field);
    if (!source.conserved || !layout.has_energy) return;
    // Without its faces, the field that the energy includes is the one at the centres.
    for (int axis = 0; axis < patch.faces.components; ++axis) {
      if (!source.cells[layout.field() + axis]) patch.center_field(axis);
    }
    check_heat(source, patch, block, first);
  });
  if (!layout.magnetized) return false;

  for_own_share(ranks, source, [&](int block, const Index3& first, const Index3& extent) {
    compare_ends(sample, block, first, extent, field.mismatch);
  });
  for (Largest* measure : {&field.strength, &field.divergence, &field.variation, &field.mismatch})
    measure->join(ranks);
  return judge_field(source, field);
}

}  // namespace meshpack::fluid::detail::from_file
