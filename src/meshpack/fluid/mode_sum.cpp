#include <algorithm>
#include <numbers>

#include <meshpack/algorithm.hpp>
#include <meshpack/fluid/mode_sum.hpp>

namespace meshpack::fluid::detail {

struct SetPhases {
  ModeTables tables;
  Pack cells;
  int axis;
  double lower;
  double side;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const double angle = 2 * std::numbers::pi * (cells.position(cell)[axis] - lower) / side;
    for (int harmonic = 0; harmonic < tables.harmonics; ++harmonic) {
      Real* const phase = tables.phase(cell, axis, harmonic);
      phase[0] = Kokkos::cos(harmonic * angle);
      phase[1] = Kokkos::sin(harmonic * angle);
    }
  }
};

struct SumRows {
  ModeTables tables;
  const ModeSum::Term* terms;
  int count;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const auto turn = [&](int axis, int waves) {
      const Real* const phase = tables.phase(cell, axis, waves < 0 ? -waves : waves);
      return Vec<2>{phase[0], waves < 0 ? -phase[1] : phase[1]};
    };
    int next = 0;
    for (int group = 0; group < tables.groups; ++group) {
      Vec<6> sum{};
      for (; next < count && terms[next].waves[0] == group; ++next) {
        const ModeSum::Term& term = terms[next];
        const Vec<2> y = turn(1, term.waves[1]);
        const Vec<2> z = turn(2, term.waves[2]);
        const Real cosine = mul_add(y[0], z[0], -y[1] * z[1]);
        const Real sine = mul_add(y[0], z[1], y[1] * z[0]);
        MESHPACK_UNROLL
        for (int n = 0; n < 3; ++n) {
          const Real real = term.amplitude[n];
          const Real imaginary = term.amplitude[3 + n];
          sum[n] = mul_add(real, cosine, mul_add(-imaginary, sine, sum[n]));
          sum[3 + n] = mul_add(real, sine, mul_add(imaginary, cosine, sum[3 + n]));
        }
      }
      MESHPACK_UNROLL
      for (int n = 0; n < 6; ++n) tables.row(cell, group)[n * tables.row_count()] = sum[n];
    }
  }
};

namespace {

void make_room(const Stream& stream, DeviceView<Real*>& table, std::size_t size) {
  if (size <= table.size()) return;
  size += table.size() / 4;  // a mesh that has grown once will again
  table = {};
  table = DeviceView<Real*>(
      Kokkos::view_alloc(stream.space(), Kokkos::WithoutInitializing, "sums of modes"), size);
}

}  // namespace

ModeSum::ModeSum(const std::vector<Forcing::Mode>& modes)
    : terms_on_device_("modes", modes.size()) {
  for (const Forcing::Mode& mode : modes) {
    terms_.push_back({mode.waves, {}});
    for (const int waves : mode.waves.values) harmonics_ = max(harmonics_, std::abs(waves) + 1);
  }
}

ModeTables ModeSum::prepare(const Stream& stream, const Pack& cells,
                            std::span<const double> amplitudes) {
  for (std::size_t n = 0; n < amplitudes.size(); ++n)
    terms_[n / 6].amplitude[static_cast<int>(n % 6)] = static_cast<Real>(amplitudes[n]);
  copy(stream, terms_on_device_,
       Kokkos::View<const Term*, Kokkos::HostSpace>(terms_.data(), terms_.size()));

  ModeTables tables{cells.shape(), harmonics_, terms_.back().waves[0] + 1, nullptr, nullptr};
  const std::size_t blocks = cells.blocks();
  make_room(stream, phases_, blocks * 6 * harmonics_ * tables.longest());
  make_room(stream, rows_, blocks * 6 * tables.groups * tables.row_count());
  tables.phases = phases_.data();
  tables.rows = rows_.data();

  const Box interior = cells.shape().interior();
  if (mesh_ != cells.mesh()) {
    const MeshSpec& domain = cells.mesh().spec();
    for (int axis = 0; axis < 3; ++axis) {
      Box line{interior.lower, interior.lower + Index3{1, 1, 1}};
      line.upper[axis] = interior.upper[axis];
      for_each_cell(stream, "meshpack: phases of modes", cells, line,
                    SetPhases{tables, cells, axis, domain.lower[axis],
                              domain.upper[axis] - domain.lower[axis]});
    }
    mesh_ = cells.mesh();
  }
  Box first_cells = interior;
  first_cells.upper[0] = interior.lower[0] + 1;
  for_each_cell(stream, "meshpack: modes along rows", cells, first_cells,
                SumRows{tables, terms_on_device_.data(), static_cast<int>(terms_.size())});
  return tables;
}

}  // namespace meshpack::fluid::detail
