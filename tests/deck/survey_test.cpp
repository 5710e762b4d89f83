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
      text += std::string("<") + key.substr(0, key.find('/')) + ">\n" +
              key.substr(key.find('/') + 1) + " = " +
              (spoil ? faulty[random() % faulty.size()] : sound) + "\n";
      if (spoil) expected.push_back("run.in:" + std::to_string(2 * n + 2) + ": " + key);
    }
    const std::string problems =
        detail::DeckSurvey({{{"run.in", text}}, {}}, read_bakery).problems();
    EXPECT_EQ(std::ranges::count(problems, '\n') + !problems.empty(), std::ssize(expected))
        << text << problems;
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

TEST(DeckSurvey, FindsTheKeysBehindEveryChoiceWithNoDeck) {
  const auto keys =
      detail::DeckSurvey(detail::DeckSources(), read_bakery).keys([](const auto&) { return true; });
  ASSERT_EQ(keys.size(), 8U);
  EXPECT_EQ(keys[6].key + " = " + keys[6].default_value, "rye/sour = 0.5");
  EXPECT_EQ(keys[7].key + ": " + keys[7].help, "wheat/yeast: grams");
}

}  // namespace
}  // namespace meshpack::test
