// What a program can give a Gas: states, boundaries, potentials, sources, columns and criteria.
#include <numbers>

#include "gas_run.hpp"
#include "support/messages.hpp"

namespace meshpack::test {

struct Whole {
  KOKKOS_FUNCTION Real operator()(Vec<3>, Real = 0, int = 0) const { return 1; }
};

struct Quarter {
  KOKKOS_FUNCTION Real operator()(Vec<3>) const { return 0.25; }
};

struct InComponent {
  Pack cons;
  int component;
  KOKKOS_FUNCTION Real operator()(const Cell& cell) const { return cons(cell, component); }
};

Real total_of(const Gas& gas, int component) {
  const Pack cons = gas.simulation().pack(gas.cons());
  return integral_over_cells(gas.simulation().stream(), "total", cons,
                             InComponent{cons, component});
}

TEST(Gas, AWindThroughABoundaryReplacesTheGasItsFieldAndItsDye) {
  const Uniform wind{{2, {8, 0.5, 0}, 1, {0.5, 0.25, -0.5}}};
  std::optional<Gas> gas;
  GasRun run({"hydro/fluid=mhd", "hydro/nscalars=2", "mesh/nx1=16", "mesh/nx2=8",
              "mesh/ix1_bc=wind", "mesh/ox1_bc=diode", "time/tlim=0.6", "time/cfl=0.5"},
             [&](Simulation& sim) {
               gas.emplace(sim).initialize_scalar(1, Quarter{});
               gas->initialize(Uniform{{1, {8, 0, 0}, 1, {0.5, 0, 0}}});
               gas->add_boundary("wind", wind, Whole{});
             });
  EXPECT_EQ(total_of(*gas, 8), 0);
  EXPECT_EQ(total_of(*gas, 9), 0.25);
  run.finish();
  EXPECT_LT(error_of(*gas, wind), 1e-6);
  EXPECT_NEAR(total_of(*gas, 9), 2, 1e-6);
}

struct Loops {
  KOKKOS_FUNCTION Vec<3> operator()(Vec<3> x) const {
    return {0, 0,
            Kokkos::sin(2 * std::numbers::pi * x[0]) * Kokkos::sin(2 * std::numbers::pi * x[1])};
  }
};

struct PressureAt {
  KOKKOS_FUNCTION Real operator()(Primitive w, Vec<3> x) const { return w.pressure * x[0]; }
};

struct Diverging {
  KOKKOS_FUNCTION Primitive operator()(Vec<3> x) const { return {1, {}, 1, {1 + x[0], 0, 0}}; }
};

TEST(Gas, APotentialsFieldLeavesThePressureAsGivenAndADivergentOneIsRefused) {
  GasRun run({"hydro/fluid=mhd", "mesh/nx2=16", "output0/file_type=hst", "output0/dt=1"},
             [&](Simulation& sim) {
               const Gas gas(sim);
               gas.initialize(Uniform{{1, {}, 3}});
               gas.initialize_vector_potential(Loops{});
               gas.add_history("moment", PressureAt{});
             });
  const std::string history = run.read("gas.out0.hst");
  EXPECT_THAT(history, mentions("=relDivB [13]=moment"));
  EXPECT_NEAR(std::stod(history.substr(history.rfind(' '))), 1.5, 1e-13);

  EXPECT_THAT(input_error_of([] {
                GasRun({"hydro/fluid=mhd"},
                       [](Simulation& sim) { Gas(sim).initialize(Diverging{}); });
              }),
              mentions("divergence", "initialize_vector_potential"));
  EXPECT_THAT(input_error_of([] {
                GasRun({}, [](Simulation& sim) { Gas(sim).initialize_scalar(0, Quarter{}); });
              }),
              mentions("hydro/nscalars"));
}

struct Sheared {
  KOKKOS_FUNCTION Primitive operator()(Vec<3> x) const {
    return {1, {}, 1, {0, Kokkos::sin(2 * std::numbers::pi * x[0]), 0}};
  }
};

TEST(Gas, ASampledFieldIsRefusedWhereLevelsDisagreeOnIt) {
  const auto set_up = [](Simulation& sim) {
    Gas(sim, fluid::Magnetism::always).initialize(Sheared{});
  };
  const auto error_with = [&](const std::string& refinement) {
    return input_error_of([&] {
      GasRun({"mesh/nx2=32", "mesh/refinement=" + refinement, "static_refinement0/level=1",
              "static_refinement0/x2max=0.2"},
             set_up);
    });
  };
  EXPECT_EQ(error_with("none"), "no error");
  EXPECT_THAT(error_with("static"), mentions("initialize_vector_potential"));
}

struct Drag {
  KOKKOS_FUNCTION Conserved operator()(Primitive w, Vec<3>, Real) const {
    return {.momentum = -3 * w.density * w.velocity,
            .energy = -3 * w.density * dot(w.velocity, w.velocity)};
  }
};

struct RisingHeat {
  KOKKOS_FUNCTION Real operator()(Primitive w, Vec<3>, Real time) const {
    return 20 * time * w.pressure;
  }
};

TEST(Gas, SourcesAndHeatingAddUpAtSecondOrder) {
  const auto error = [](const std::string& dt) {
    std::optional<Gas> gas;
    GasRun run(
        {"hydro/fluid=mhd", "mesh/nx1=8", "time/dt_ceil=" + dt, "diffusion/resistivity=ohmic",
         "diffusion/ohm_diff_coeff_code=0.01", "hydro/first_order_flux_correct=true"},
        [&](Simulation& sim) {
          gas.emplace(sim).initialize(Uniform{{2, {1, 0, 0}, 1, {1, 1, 0}}});
          gas->add_source(Drag{});
          gas->add_heating(RisingHeat{});
        });
    run.finish();
    return error_of(*gas, Uniform{{2, {std::exp(-0.6), 0, 0}, std::exp(4 * 0.04), {1, 1, 0}}});
  };
  EXPECT_NEAR(std::log2(error("0.01") / error("0.005")), 2, 0.1);
}

struct Condensing {
  KOKKOS_FUNCTION Conserved operator()(Primitive, Vec<3>, Real) const { return {.density = 5}; }
};

TEST(Gas, NewMassHasTheCellsOwnFractions) {
  std::optional<Gas> gas;
  GasRun run({"hydro/nscalars=1"}, [&](Simulation& sim) {
    gas.emplace(sim).initialize(Uniform{{1, {}, 1}});
    gas->initialize_scalar(0, Quarter{});
    gas->add_source(Condensing{});
  });
  run.finish();
  EXPECT_NEAR(total_of(*gas, 0), 2, 1e-13);
  EXPECT_NEAR(total_of(*gas, 5), 0.5, 1e-13);
}

struct Well {
  KOKKOS_FUNCTION Real operator()(Vec<3> x) const {
    return Kokkos::cos(2 * std::numbers::pi * x[0]);
  }
};

struct InTheWell {
  KOKKOS_FUNCTION Primitive operator()(Vec<3> x) const {
    const Real density = Kokkos::exp(-Well{}(x));
    return {density, {}, density};
  }
};

struct GrowingPull {
  KOKKOS_FUNCTION Real operator()(Vec<3> x, Real time) const { return -10 * time * x[0]; }
};

TEST(Gas, APotentialHoldsAnAtmosphereAndOneThatChangesIsTakenAtEachStage) {
  const auto drift = [](const std::string& cells) {
    std::optional<Gas> gas;
    GasRun run({"mesh/nx1=" + cells}, [&](Simulation& sim) {
      gas.emplace(sim).initialize(InTheWell{});
      gas->add_potential(Well{});
    });
    run.finish();
    return error_of(*gas, InTheWell{});
  };
  EXPECT_GT(std::log2(drift("32") / drift("64")), 1.8);

  std::optional<Gas> gas;
  GasRun run({"hydro/grav_acc1=1"}, [&](Simulation& sim) {
    gas.emplace(sim).initialize(Uniform{{1, {}, 1}});
    gas->add_potential(GrowingPull{});
  });
  run.finish();
  EXPECT_NEAR(total_of(*gas, 1), 0.2 + 5 * 0.04, 1e-13);
}

TEST(Gas, ACriterionRefinesWhereItsQuantityIsHigh) {
  GasRun run({"mesh/refinement=adaptive", "mesh/numlevel=2"}, [](Simulation& sim) {
    const Gas gas(sim);
    gas.initialize(Uniform{{1, {}, 2}});
    gas.add_criterion(PressureAt{}, {.refine = 1.6, .coarsen = 1.5});
  });
  EXPECT_EQ(run.sim().fields().mesh().total_blocks(), 5);
}

}  // namespace meshpack::test
