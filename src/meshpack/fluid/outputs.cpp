// What a gas offers to snapshots and histories.
#include <fmt/core.h>

#include <meshpack/fluid/converter.hpp>
#include <meshpack/fluid/gas_state.hpp>

namespace meshpack::fluid::detail {

struct DivergenceAndStrength {
  Pack faces;

  MESHPACK_INLINE Vec<2> operator()(const Cell& cell) const {
    Real width = INFINITY;
    for (int axis = 0; axis < 3; ++axis) {
      if (faces.shape().active(axis))
        width = min(width, faces.geometry(cell).widths(cell.index)[axis]);
    }
    const Vec<3> b = cell_mean(faces, cell);
    return {width * Kokkos::abs(divergence(faces, cell)), Kokkos::sqrt(dot(b, b))};
  }
};

struct Divergence {
  MESHPACK_INLINE Real operator()(const Pack& faces, const Cell& cell) const {
    return divergence(faces, cell);
  }
};

struct ScalarDensity {
  Pack cons;
  int component;

  MESHPACK_INLINE Real operator()(const Cell& cell) const { return cons(cell, component); }
};

struct Temperature {
  Converter<IdealGas> gas;
  Real unit;

  MESHPACK_INLINE Real operator()(const Pack& cons, const Cell& cell) const {
    const Primitive w = gas.primitive(cons, cell);
    return unit * (w.pressure / w.density);
  }
};

Real relative_divergence(const Stream& stream, const Pack& faces) {
  const Vec<2> largest =
      max_over_cells(stream, "meshpack: largest div B", faces, DivergenceAndStrength{faces});
  return largest[0] == 0 ? 0 : largest[0] / largest[1];
}

namespace {

/// Those that the deck gives, under the names that yt looks for.
void set_unit_parameters(Simulation& sim, const Units& units) {
  if (units.length > 0) sim.set_parameter("Hydro/code_length_cgs", units.length);
  if (units.mass > 0) sim.set_parameter("Hydro/code_mass_cgs", units.mass);
  if (units.time > 0) sim.set_parameter("Hydro/code_time_cgs", units.time);
  if (units.helium_fraction >= 0)
    sim.set_parameter("Hydro/He_mass_fraction", units.helium_fraction);
}

}  // namespace

void add_outputs(GasState& gas) {
  Simulation& sim = gas.sim;
  const Options& options = gas.options;
  gas.kernels.medium->add_outputs(sim, gas.cons);
  if (gas.faces) {
    sim.compute("divb", {}, *gas.faces, Divergence{});
    sim.add_history("relDivB", [&sim, faces = *gas.faces] {
      return relative_divergence(sim.stream(), sim.pack(faces));
    });
  }
  for (int n = 0; n < options.scalars; ++n) {  // under Athena++'s headings
    sim.add_history(fmt::format("{}-scalar", n), [&sim, cons = gas.cons, n] {
      const Pack pack = sim.pack(cons);
      return integral_over_cells(sim.stream(), "meshpack: history", pack,
                                 ScalarDensity{pack, cons.properties().components + n});
    });
  }

  set_unit_parameters(sim, options.given_units);
  if (options.has_own_eos) return;
  if (options.isothermal()) {
    sim.set_parameter("Hydro/iso_sound_speed", options.isothermal_sound_speed);
  } else {
    sim.set_parameter("Hydro/AdiabaticIndex", options.gamma);
  }
  if (!options.has_units()) return;
  sim.compute("temperature", {}, gas.cons,
              Temperature{{{options.gamma}, options.isothermal_sound_speed, options.magnetized},
                          static_cast<Real>(options.given_units.temperature())});
}

}  // namespace meshpack::fluid::detail
