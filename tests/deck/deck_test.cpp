#include "deck_support.hpp"

namespace meshpack::test {
namespace {

TEST(Deck, ThePrefixIsOptionalExceptOnJob) {
  Deck deck = deck_of("<parthenon/mesh>\nnx1 = 4\n<time>\ncfl = 1\n<job>\nproblem_id = sod\n");
  EXPECT_EQ(deck.get<int>("mesh/nx1"), 4);
  EXPECT_EQ(deck.get<int>("Parthenon/Mesh/NX1"), 4);
  EXPECT_EQ(deck.get<int>("parthenon/time/cfl"), 1);
  EXPECT_FALSE(deck.has("parthenon/job/problem_id"));
  deck.apply_override("parthenon/job/problem_id=stem");
  EXPECT_EQ(deck.get<std::string>("job/problem_id"), "sod");
  EXPECT_EQ(deck.get<std::string>("parthenon/job/problem_id"), "stem");
  EXPECT_THAT(deck.warnings(), testing::IsEmpty());
  EXPECT_THAT(input_error_of([&] { deck.has("nx1"); }), mentions("block/key"));
}

TEST(Deck, AFallbackAppliesOnlyToAnAbsentKey) {
  Deck deck = deck_of("<a>\nb = 2\nc = two\n");
  EXPECT_EQ(deck.get_or("a/b", 1), 2);
  EXPECT_EQ(deck.get_or("a/b", std::vector{7, 8}), std::vector{2});
  EXPECT_EQ(deck.get_or("a/d", 1), 1);
  EXPECT_EQ(deck.get_or("a/e", "word"), "word");
  EXPECT_FALSE(deck.has("a/d"));
  EXPECT_THROW(deck.get_or("a/c", 1), InputError);
}

TEST(Deck, AMissingKeySuggestsANearMissButNoSibling) {
  Deck deck = deck_of("<hydro>\ngamam = 1.4\ncfl = 1\n<mesh>\nnx2 = 4\n");
  EXPECT_THAT(input_error_of([&] { deck.get<double>("hydro/gamma", "adiabatic index"); }),
              mentions("run.in", "hydro/gamma is missing", "adiabatic", "hydro/gamam (run.in:2)"));
  EXPECT_THAT(input_error_of([&] { deck.get<double>("time/cfl"); }), mentions("hydro/cfl"));
  EXPECT_EQ(input_error_of([&] { deck.get<int>("mesh/nx1"); }),
            "run.in: the required key mesh/nx1 is missing");
}

TEST(Deck, ChoosesInAnyCaseAndListsTheChoices) {
  enum class Solver { hlle, hllc };
  Deck deck = deck_of("<a>\ngood = HLLC\nbad = roe\n");
  const auto choose = [&](std::string_view key, std::optional<Solver> fallback) {
    return deck.choose<Solver>(key, {{"hlle", Solver::hlle}, {"hllc", Solver::hllc}}, fallback);
  };
  EXPECT_EQ(choose("a/good", Solver::hlle), Solver::hllc);
  EXPECT_EQ(choose("a/absent", Solver::hllc), Solver::hllc);
  EXPECT_EQ(deck.known_keys().back().default_value, "hllc");
  EXPECT_THAT(input_error_of([&] { choose("a/bad", Solver::hlle); }),
              mentions("run.in:3: a/bad = roe", "hlle, hllc"));
  EXPECT_THAT(input_error_of([&] { choose("a/absent", {}); }), mentions("missing", "hlle, hllc"));

  EXPECT_EQ(deck.choose_name("a/good", {"Hlle", "Hllc"}), "Hllc");
  EXPECT_EQ(deck.choose_name("a/absent", {"Hlle", "Hllc"}, "Hlle"), "Hlle");
  EXPECT_THROW(deck.choose_name("a/bad", {"Hlle"}), InputError);
}

TEST(Deck, ChoosesAmongValuesThatCannotBeCompared) {
  struct Scheme {
    int stages;
  };
  Deck deck = deck_of("<a>\nb = rk2\n");
  EXPECT_EQ(deck.choose<Scheme>("a/b", {{"rk1", {1}}, {"rk2", {2}}}).stages, 2);
  EXPECT_EQ(deck.choose<Scheme>("a/c", {{"rk1", {1}}}, Scheme{3}).stages, 3);
}

TEST(Deck, RejectionSaysWhereTheValueCameFrom) {
  Deck deck = deck_of("<hydro>\ngamma = 0.9\n");
  const auto rejection = [&](std::string_view key) {
    return input_error_of([&] { deck.require(key, false, "too low"); });
  };
  EXPECT_NO_THROW(deck.require("hydro/gamma", true, "too low"));
  EXPECT_EQ(rejection("hydro/gamma"), "run.in:2: hydro/gamma = 0.9: too low");
  deck.apply_override("hydro/gamma=1");
  EXPECT_EQ(rejection("hydro/gamma"), "command line: hydro/gamma = 1: too low");
  EXPECT_EQ(rejection("mesh/nghost"), "run.in: mesh/nghost (not set): too low");
  deck.get_or("mesh/nghost", 2);
  EXPECT_THAT(rejection("mesh/nghost"), mentions("mesh/nghost = 2", "default", "too low"));
}

TEST(Deck, ListsBlocksInOrderAsTheCallerSpellsThem) {
  const Deck deck = deck_of("<Output2>\n<job>\n<parthenon/output0>\n<parthenon/output2>\n");
  EXPECT_THAT(deck.blocks_starting_with("parthenon/output"),
              testing::ElementsAre("parthenon/output2", "parthenon/output0"));
  EXPECT_THAT(deck.blocks_starting_with("output"), testing::ElementsAre("output2", "output0"));
  EXPECT_THAT(deck.blocks_starting_with("parthenon/job"), testing::IsEmpty());
}

TEST(Deck, TheLastDuplicateWinsAndWarnsIfItDiffers) {
  Deck deck = deck_of("<mesh>\na = 1\nb = 1\n<parthenon/mesh>\nA = 2\nb = 1\n");
  EXPECT_EQ(deck.get<int>("mesh/a"), 2);
  EXPECT_EQ(deck.get<int>("mesh/b"), 1);
  EXPECT_THAT(deck.warnings(), testing::ElementsAre(mentions("run.in:5", "mesh/a", "run.in:2")));
}

TEST(Deck, MergesAndOverridesWinWithoutWarning) {
  const Deck original = deck_of("<a>\nx = 1\ny = 1\nz = 1\n");
  Deck deck = original;
  deck.merge(Deck::parse("<b>\nw = 2\n<parthenon/a>\ny = 2\nz = 2\n", "later.in"));
  deck.apply_override("a/z=4");
  deck.apply_override("a/z=3");
  deck.merge(deck);
  EXPECT_EQ(deck.text(), "<a>\nx = 1\ny = 2\nz = 3\n\n<b>\nw = 2\n");
  for (const char* key : {"a/x", "a/y", "a/z"}) deck.get<int>(key);
  EXPECT_THAT(deck.warnings(), testing::ElementsAre(mentions("later.in:2", "b/w")));
  EXPECT_EQ(original.text(), "<a>\nx = 1\ny = 1\nz = 1\n");
}

TEST(Deck, WarnsOfUnreadKeysWithTheNearestKnownKey) {
  Deck deck = deck_of("<mesh>\nngohst = 3\ncolour = red\nnx1 = 4\nnx22 = 4\n<tiem>\nnlim = 1\n");
  for (const char* key : {"mesh/nghost", "mesh/nx1", "mesh/nx2", "time/tlim", "time/nlim"}) {
    deck.get_or(key, 1);
  }
  EXPECT_TRUE(deck.has("mesh/colour"));
  EXPECT_THAT(deck.warnings(),
              testing::ElementsAre(mentions("run.in:2", "mesh/ngohst", "mean mesh/nghost?"),
                                   "run.in:3: unused key mesh/colour = red: nothing read it",
                                   mentions("run.in:5", "mean mesh/nx2?"),
                                   mentions("run.in:7", "mean time/nlim?")));
}

TEST(Deck, DescribesEachKnownKeyOnceInOrder) {
  Deck deck = deck_of("<time>\ntlim = 1\n");
  deck.get<double>("parthenon/time/tlim");
  deck.get_or("a/velocity", Vec<2>{0.1, 2}, "the wind");
  deck.get_or("a/fields", std::vector<std::string>());
  deck.choose_name("a/mode", {"x", "y"}, "y");
  deck.get<double>("time/tlim", "the end");
  const auto none = testing::IsEmpty();
  EXPECT_THAT(
      deck.known_keys(),
      testing::ElementsAre(testing::FieldsAre("parthenon/time/tlim", "", "the end", none),
                           testing::FieldsAre("a/velocity", "0.1, 2", "the wind", none),
                           testing::FieldsAre("a/fields", "(none)", "", none),
                           testing::FieldsAre("a/mode", "y", "", testing::ElementsAre("x", "y"))));
}

}  // namespace
}  // namespace meshpack::test
