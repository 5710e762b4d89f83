#include <random>

#include <meshpack/deck/survey.hpp>

#include "deck_support.hpp"

namespace meshpack::test {
namespace {

/// It relies on its checks: with a count of 0 that it went on with, it would divide by zero.
void read_bakery(Deck& deck) {
  const int trays = deck.get<int>("oven/trays");
  deck.require("oven/trays", trays > 0, "must be positive");
  deck.require("batch/rolls", deck.get<int>("batch/rolls") % trays == 0, "must fill the trays");
  deck.require("oven/heat", deck.get<double>("oven/heat") > 1, "must be above 1");
  deck.get<Vec<3>>("oven/size");
  deck.get_or("oven/fan", true);
  if (deck.choose_name("batch/kind", {"rye", "wheat"}) == "wheat") {
    deck.require("wheat/yeast", deck.get<double>("wheat/yeast", "grams") > 0, "must be positive");
  } else {
    deck.get_or("rye/sour", 0.5);
  }
}

TEST(DeckSurvey, ReportsJustTheFaultyKeysOfAnyMixture) {
  struct Line {
    std::string key;
    std::string sound;
    std::vector<std::string> faulty;
  };
  const std::vector<Line> lines{
      {"oven/trays", "3", {"0", "1.5", "three"}}, {"batch/rolls", "9", {"1,000", "9 rolls"}},
      {"oven/heat", "220", {"0.5", "nan", ""}},   {"oven/size", "1, 2, 3", {"1, 2", "1,,3"}},
      {"oven/fan", "on", {"maybe", "on &"}},      {"batch/kind", "wheat", {"weat"}},
      {"wheat/yeast", "7", {"7g", "0,5"}}};
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    std::string text;
    std::vector<std::string> expected;
    for (std::size_t n = 0; n < lines.size(); ++n) {
      const auto& [key, sound, faulty] = lines[n];
      const bool spoil = random() % 3 == 0;
      text.append("<").append(key, 0, key.find('/')).append(">\n");
      text.append(key, key.find('/') + 1).append(" = ");
      text.append(spoil ? faulty[random() % faulty.size()] : sound).append("\n");
      if (spoil) expected.push_back("run.in:" + std::to_string(2 * n + 2) + ": " + key);
    }
    int runs = 0;
    const auto counted = [&](Deck& deck) {
      ++runs;
      read_bakery(deck);
    };
    std::string problems = detail::DeckSurvey({{{"run.in", text}}, {}}, counted).problems();
    problems = problems.substr(0, problems.find("\nnote: "));
    EXPECT_EQ(std::ranges::count(problems, '\n') + !problems.empty(), std::ssize(expected))
        << text << problems;
    EXPECT_LE(runs, 1 + 6 * std::ssize(expected)) << text;
    for (const std::string& start : expected) EXPECT_THAT(problems, mentions(start)) << text;
  }
}

TEST(DeckSurvey, JoinsSyntaxOverridesMissingKeysAndWarnings) {
  const detail::DeckSources sources{
      {{"run.in", "<oven>\ntrays = 2\nheta = 9\nsize 1, 2, 3\n<batch>\nrolls = 3\nkind = rye\n"}},
      {"oven/fan=", "rye/sour=x"}};
  EXPECT_THAT(detail::DeckSurvey(sources, read_bakery).problems(),
              mentions("run.in:4: 'size 1, 2, 3'", "'oven/fan=': the value is empty",
                       "rolls = 3: must fill the trays", "oven/heat is missing", "rye/sour = x",
                       "warning: run.in:3: unused key oven/heta"));
}

TEST(DeckSurvey, SaysWhenItCannotGetPastAProblem) {
  const auto picky = [](Deck& deck) { deck.require("a/b", deck.get<int>("a/b") == 77, "not 77"); };
  EXPECT_EQ(detail::DeckSurvey({{}, {"a/b=1"}}, picky).problems(),
            "command line: a/b = 1: not 77\nthere may be more, which these hide");
}

TEST(DeckSurvey, SaysWhatItAssumedOnTheWayToAProblem) {
  const auto ordered = [](Deck& deck) {
    const double low = deck.get<double>("a/low");
    deck.require("a/high", deck.get<double>("a/high") > low, "must exceed low");
  };
  const detail::DeckSources sources{{}, {"a/low=0,1", "a/high=0.5"}};
  EXPECT_THAT(detail::DeckSurvey(sources, ordered).problems(),
              mentions("a/low = 0,1", "must exceed low", "the check assumed a/low = 1"));
  const auto hint = [](const Deck&, const std::string&) { return "-9"; };
  EXPECT_THAT(detail::DeckSurvey(sources, ordered, hint).problems(),
              testing::Not(mentions("a/high")));
}

TEST(DeckSurvey, DoesNotMissABlockThatOnlyAGuessedChoiceNeeds) {
  const auto program = [](Deck& deck) {
    deck.get<int>(deck.choose_name("a/kind", {"first", "second"}) + "/size");
    deck.get<int>("a/count");
  };
  EXPECT_THAT(detail::DeckSurvey({{}, {"a/kind=xyz"}}, program).problems(),
              testing::AllOf(mentions("a/kind = xyz", "a/count is missing"),
                             testing::Not(mentions("first/size is missing"))));
}

TEST(DeckSurvey, GetsPastAnErrorThatNamesNoKey) {
  const auto program = [](Deck& deck) {
    if (deck.get<int>("a/count") < 2) throw Error("too few");
    deck.get_or("a/more", 3);
  };
  const detail::DeckSurvey survey({}, program);
  EXPECT_THAT(survey.problems(), testing::Not(mentions("too few")));
  EXPECT_EQ(survey.keys([](const auto&) { return true; }).size(), 2U);
  EXPECT_EQ(detail::DeckSurvey({{}, {"a/count=1"}}, program).problems(), "too few");
}

TEST(DeckSurvey, FindsTheKeysBehindEveryChoiceWithNoDeck) {
  const auto keys =
      detail::DeckSurvey(detail::DeckSources(), read_bakery).keys([](const auto&) { return true; });
  ASSERT_EQ(keys.size(), 8U);
  EXPECT_EQ(keys[6].key + " = " + keys[6].default_value, "rye/sour = 0.5");
  EXPECT_EQ(keys[7].key + ": " + keys[7].help, "wheat/yeast: grams");
}

}  // namespace
}  // namespace meshpack::test
