#include "deck_support.hpp"

namespace meshpack::test {
namespace {

/// The warning about `assignment`, in a program that reads `keys`.
std::string warning_about(const std::string& assignment, const std::vector<std::string>& keys) {
  Deck deck;
  deck.apply_override(assignment);
  for (const std::string& key : keys) deck.get_or(key, "");
  return deck.warnings().at(0);
}

TEST(OtherSpellings, AnUnreadKeyNamesOurs) {
  EXPECT_EQ(warning_about("time/xorder=2", {"hydro/reconstruction"}),
            "command line: unused key time/xorder = 2: nothing read it; it is Athena++'s spelling "
            "of hydro/reconstruction (1 is dc, 2 is plm and 3 is ppm)");
  const std::pair<std::string, std::string> pairs[] = {
      {"Parthenon/Time/CFL_number", "parthenon/time/cfl"},
      {"hydro/rsolver", "hydro/riemann"},
      {"mhd/rsolver", "hydro/riemann"},
      {"mhd/gamma", "hydro/gamma"},
      {"mhd/tfloor", "hydro/Tfloor"},
      {"mhd_srcterms/const_accel_val", "hydro/grav_acc1"},
      {"job/basename", "parthenon/job/problem_id"},
      {"output12/variable", "parthenon/output12/variables"},
      {"mesh_refinement/refinement", "parthenon/mesh/refinement"},
      {"turb_driving/tcorr", "problem/turbulence/corr_time"},
      {"problem/GM", "gravity/GM"},
      {"problem/dl", "problem/brio_wu/rho_l"},
      {"problem/drat", "problem/blast/density_ratio"},
      {"problem/drat", "problem/rayleigh_taylor/drat"},
      {"problem/amp", "problem/kh/amp"}};
  for (const auto& [theirs, ours] : pairs) {
    EXPECT_THAT(warning_about(theirs + "=1", {ours}), mentions("spelling of " + ours));
    EXPECT_THAT(warning_about(theirs + "=1", {"output1/dt"}), testing::EndsWith("nothing read it"));
  }
}

TEST(OtherSpellings, AKeyThatIsReadOnDemandIsNamedIfItsSwitchIsRead) {
  EXPECT_THAT(warning_about("hydro/viscosity=1", {"diffusion/viscosity"}),
              mentions("diffusion/mom_diff_coeff_code", "diffusion/viscosity = isotropic"));
  for (const std::string block : {"refinement3", "refined_region3"}) {
    EXPECT_THAT(warning_about(block + "/x2max=1", {"mesh/refinement", "mesh/x2max"}),
                mentions("spelling of parthenon/static_refinement3/x2max"));
  }
  EXPECT_THAT(warning_about("problem/nu_iso=1", {}), testing::EndsWith("nothing read it"));
}

TEST(OtherSpellings, TheyComeBeforeTypos) {
  EXPECT_THAT(warning_about("hydro/rsolver=hlle", {"hydro/solver", "hydro/riemann"}),
              testing::EndsWith("spelling of hydro/riemann"));
  EXPECT_THAT(warning_about("hydro/rsolver=hlle", {"hydro/solver"}),
              testing::EndsWith("did you mean hydro/solver?"));
  EXPECT_THAT(warning_about("hydro/sfloor=1", {"hydro/dfloor"}),
              testing::EndsWith("no counterpart here"));
}

TEST(OtherSpellings, AMissingKeyPointsToTheirs) {
  Deck deck = deck_of("<mhd>\ngamma = 1.4\n<problem>\nprat = 10\n<units>\nmass_cgs = 1\n");
  EXPECT_EQ(input_error_of([&] { deck.get<double>("hydro/gamma"); }),
            "run.in: the required key hydro/gamma is missing; mhd/gamma (run.in:2) is AthenaK's "
            "spelling of it");
  EXPECT_THAT(input_error_of([&] { deck.get<double>("problem/blast/pressure_ratio"); }),
              mentions("problem/prat (run.in:4)"));
  EXPECT_THAT(input_error_of([&] { deck.reject("units/code_mass_cgs", "must be set"); }),
              mentions("must be set; units/mass_cgs (run.in:6)"));
  deck.get<double>("mhd/gamma");
  EXPECT_THAT(input_error_of([&] { deck.get<double>("hydro/gamma"); }),
              testing::EndsWith("is missing"));
}

TEST(OtherSpellings, AStaticRegionThatIsTakenForACriterionIsExplained) {
  Deck deck = deck_of("<refinement1>\nlevel = 2\n");
  EXPECT_THAT(input_error_of([&] { deck.get<std::string>("parthenon/refinement1/field"); }),
              mentions("run.in:2", "spelling of parthenon/static_refinement1/level"));
}

TEST(OtherSpellings, ARejectedChoiceNamesOursIfItIsOnOffer) {
  Deck deck = deck_of("<hydro>\neos = Ideal\nriemann = roe\n<mesh>\nox2_bc = reflect\n");
  const auto error = [&](const char* key, const std::vector<std::string>& names) {
    return input_error_of([&] { deck.choose_name(key, names); });
  };
  EXPECT_THAT(error("hydro/eos", {"isothermal", "adiabatic"}), mentions("called adiabatic here"));
  EXPECT_THAT(error("mesh/ox2_bc", {"reflecting"}), mentions("called reflecting here"));
  EXPECT_THAT(error("hydro/riemann", {"hlle", "hlld"}), mentions("nearest to roe is hlld"));
  EXPECT_THAT(error("hydro/riemann", {"hlle"}), testing::EndsWith("the known ones are hlle"));
}

}  // namespace
}  // namespace meshpack::test
