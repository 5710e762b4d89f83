#include <cmath>
#include <limits>
#include <locale>

#include "deck_support.hpp"

namespace meshpack::test {
namespace {

template <class T>
T deck_value_as(const std::string& text) {
  return deck_of("<a>\nb = " + text).get<T>("a/b");
}

template <class T>
void expect_refused_as(std::initializer_list<std::string> texts, const std::string& cause) {
  for (const std::string& text : texts) {
    EXPECT_THAT(input_error_of([&] { deck_value_as<T>(text); }),
                mentions("run.in:2: a/b = " + text + ":", cause));
  }
}

TEST(DeckValue, ReadsIntegersExactly) {
  for (const char* text :
       {"1000", "+1000", "01000", "1e3", "1D+3", "1000.", "1000.00", "0.1e4", "10000e-1"}) {
    EXPECT_EQ(deck_value_as<int>(text), 1000) << text;
  }
  for (const char* text : {"0", "-0", "0.0", "0e-5", "0e99999999999999999999"}) {
    EXPECT_EQ(deck_value_as<int>(text), 0) << text;
  }
  EXPECT_EQ(deck_value_as<int>("-2147483648"), std::numeric_limits<int>::min());
  EXPECT_EQ(deck_value_as<int>("2e9"), 2'000'000'000);
  EXPECT_EQ(deck_value_as<std::int64_t>("9.007199254740993e15"), 9'007'199'254'740'993);
  EXPECT_EQ(deck_value_as<std::int64_t>("9223372036854775807"),
            std::numeric_limits<std::int64_t>::max());
}

TEST(DeckValue, RefusesWhatIsNoIntegerOfTheType) {
  expect_refused_as<int>({"1.5", "1e-1", "1.00000000000000000001", "0x10", "1,000", "nan", "true"},
                         "expected an integer");
  expect_refused_as<int>({"2147483648", "-2147483649", "3e9", "1e10", "1e99999999999999999999"},
                         "out of range");
  expect_refused_as<std::int64_t>({"9223372036854775808", "1e19"}, "out of range");
}

TEST(DeckValue, ReadsRealNumbers) {
  for (const char* text : {"0.001", ".001", "+1e-3", "1E-3", "1d-3", "1.D-03", "100e-5"}) {
    EXPECT_EQ(deck_value_as<double>(text), 1e-3) << text;
    EXPECT_EQ(deck_value_as<float>(text), 1e-3F) << text;
  }
  EXPECT_TRUE(std::signbit(deck_value_as<double>("-0.0")));
  EXPECT_EQ(deck_value_as<double>("1.7976931348623157e308"), std::numeric_limits<double>::max());
  // Through a double, this would round twice and end on 1.
  EXPECT_EQ(deck_value_as<float>("1.00000005960464477539062501"), std::nextafter(1.0F, 2.0F));
}

TEST(DeckValue, RefusesWhatIsNoNumberOfTheType) {
  expect_refused_as<double>({"0,5", "1,000"}, "comma");
  expect_refused_as<double>({"nan", "NaN", "inf", "-Infinity"}, "not finite");
  expect_refused_as<double>(
      {"1.0x", "1 2", "1e", "1e+", "1.2.3", "5/3", "0x1p3", "1.0f", "1_000", "1;", "1 c = 2"},
      "trailing");
  expect_refused_as<double>({".", "-", "+-1", "e5", "\"1\""}, "expected a number");
  expect_refused_as<double>({"\u22121"}, "not ASCII");
  expect_refused_as<double>({"1e400", "-1e400", "1e-400"}, "out of range");
  expect_refused_as<float>({"1e39", "1e-50"}, "out of range");
}

TEST(DeckValue, AContinuationNeverGluesDigitsTogether) {
  EXPECT_THAT(input_error_of([] { deck_value_as<int>("1&\n2"); }), mentions("trailing '2'"));
}

TEST(DeckValue, IgnoresTheLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale(), new DecimalComma));
  Deck deck = deck_of("<a>\nb = 0.5");
  EXPECT_EQ(deck.get_or("a/b", 1.5), 0.5);
  EXPECT_EQ(deck.known_keys().front().default_value, "1.5");
  std::locale::global(before);
}

TEST(DeckValue, ReadsBooleans) {
  for (const char* text : {"true", "True", "YES", "on", "1"}) {
    EXPECT_TRUE(deck_value_as<bool>(text)) << text;
  }
  for (const char* text : {"false", "FALSE", "no", "Off", "0"}) {
    EXPECT_FALSE(deck_value_as<bool>(text)) << text;
  }
  expect_refused_as<bool>({"2", "t", "ture", "true false"}, "true/false");
}

TEST(DeckValue, ReadsStringsAndLists) {
  EXPECT_EQ(deck_value_as<std::string>("My Run, a=b & <c>"), "My Run, a=b & <c>");
  EXPECT_THAT(deck_value_as<std::vector<std::string>>("Prim ,cons"),
              testing::ElementsAre("Prim", "cons"));
  EXPECT_EQ(deck_value_as<std::vector<int>>("1,0,1e2, 007"), (std::vector{1, 0, 100, 7}));
  EXPECT_EQ(deck_value_as<std::vector<double>>("1,0.5"), (std::vector{1.0, 0.5}));
  EXPECT_EQ(deck_value_as<std::vector<bool>>("on, no"), (std::vector{true, false}));
  EXPECT_EQ(deck_value_as<Vec<3>>("1, -2, 5d-1"), (Vec<3>{1, -2, 0.5}));
  EXPECT_EQ(deck_value_as<Index3>("1, 2, 3"), (Index3{1, 2, 3}));
}

TEST(DeckValue, RefusesBadLists) {
  expect_refused_as<std::vector<std::string>>({"a,,b", "a,", ",a"}, "is empty");
  expect_refused_as<std::vector<int>>({"1, 2.5", "1 2"}, "expected an integer");
  expect_refused_as<std::vector<double>>({"1,000", "0,05"}, "comma");
  expect_refused_as<Vec<3>>({"1", "1, 2", "1, 2, 3, 4", "0,5, 1, 2"}, "expected 3");
}

}  // namespace
}  // namespace meshpack::test
