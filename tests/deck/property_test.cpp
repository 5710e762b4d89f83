#include <bit>
#include <cmath>
#include <map>
#include <random>

#include "deck_support.hpp"

namespace meshpack::test {
namespace {

/// Writes decks with random values, in random ones of the spellings that must not matter.
class RandomDeckWriter {
 public:
  explicit RandomDeckWriter(int seed) : random_(seed) {}

  std::string write() {
    line_end_ = pick({"\n", "\r\n", "\r"});
    std::string bytes = pick({"", "\xEF\xBB\xBF"}) + pick({"", "A title"}) + line_end_;
    for (std::size_t blocks = 1 + below(5); blocks > 0; --blocks) {
      const std::string block = pick({"mesh", "output1", "problem/sod", "2d"});
      if (below(4) == 0) bytes += "<comment>" + line_end_ + "free = text &" + line_end_;
      bytes += blank() + '<' + any_case(pick({"", "parthenon/"}) + block) + '>' + end_line();
      for (std::size_t keys = below(6); keys > 0; --keys) bytes += assignment(block);
    }
    return bytes;
  }

  void expect_values_in(Deck deck) const {
    for (const auto& [key, value] : reals_) EXPECT_EQ(deck.get<double>(key), value);
    for (const auto& [key, value] : lists_) {
      EXPECT_EQ(deck.get<std::vector<std::int64_t>>(key), value);
    }
    for (const auto& [key, value] : words_) EXPECT_EQ(deck.get<std::string>(key), value);
    for (const std::string& warning : deck.warnings()) EXPECT_THAT(warning, mentions("duplicate"));
  }

  /// Inserts, removes or replaces a few bytes.
  void mutate(std::string& bytes) {
    for (std::size_t edits = 1 + below(3); edits > 0; --edits) {
      const std::string noise =
          below(4) == 0 ? std::string(1, static_cast<char>(random_()))
                        : pick({"", "<", ">", "=", "&", "#", ",", "/", " ", "\n", "&\n", "e", "-",
                                "parthenon/", "<par_end>", "\u00A0", "\uFEFF"});
      const std::size_t position = below(bytes.size() + 1);
      bytes.replace(position, below(3), noise);
    }
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  std::string pick(std::initializer_list<const char*> all) {
    return all.begin()[below(all.size())];
  }
  std::string blank() { return pick({"", " ", "\t", "\u00A0", "   "}); }
  std::string end_line() { return blank() + pick({"", "", "# <a> = b &"}) + line_end_; }

  std::string any_case(std::string name) {
    for (char& c : name) {
      if (c >= 'a' && c <= 'z' && below(3) == 0) c = static_cast<char>(c - 'a' + 'A');
    }
    return name;
  }

  std::string assignment(const std::string& block) {
    const std::string kind = pick({"real", "list", "word"});
    const std::string name = kind + std::to_string(below(3));
    const std::string key = block + '/' + name;
    std::string text;
    if (kind == "real") {
      double value = std::bit_cast<double>(random_());
      if (!std::isnormal(value)) value = 0;
      reals_[key] = value;
      text = detail::deck_value_text(value);
      if (const auto e = text.find('e'); e != std::string::npos) text[e] = "eEdD"[below(4)];
    } else if (kind == "list") {
      lists_[key].resize(1 + below(4));
      for (std::int64_t& item : lists_[key]) {
        item = static_cast<std::int64_t>(random_());
        if (!text.empty()) text += ',' + (below(2) == 0 ? blank() : '&' + end_line());
        text += std::to_string(item) + pick({"", ".0", "e0", "0e-1"});
      }
    } else {
      text = words_[key] = pick({"Sod", "a = b", "<x>", "R&D", "/a/b c.txt", "\u03C1, p"});
    }
    return blank() + any_case(name) + blank() + '=' + blank() + text + end_line();
  }

  std::mt19937_64 random_;
  std::string line_end_;
  std::map<std::string, double> reals_;
  std::map<std::string, std::vector<std::int64_t>> lists_;
  std::map<std::string, std::string> words_;
};

TEST(DeckProperty, ValuesSurviveAnySpellingAndARoundTrip) {
  for (int seed = 0; seed < 500 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomDeckWriter writer(seed);
    const Deck deck = deck_of(writer.write());
    const Deck again = deck_of(deck.text());
    writer.expect_values_in(deck);
    writer.expect_values_in(again);
    EXPECT_EQ(again.text(), deck.text());
  }
}

TEST(DeckProperty, AMutatedDeckIsRefusedOrRoundTrips) {
  constexpr int trials = 5000;
  int accepted = 0;
  for (int seed = 0; seed < trials; ++seed) {
    RandomDeckWriter writer(seed);
    std::string bytes = writer.write();
    if (seed % 8 == 0) bytes = utf16_bytes(u"<a>\nb = 1, &\n 2 # c\n<d>\ne = f\n", seed % 16 == 0);
    writer.mutate(bytes);
    Deck deck;
    if (input_error_of([&] { deck = deck_of(bytes); }) != "no error") continue;
    ++accepted;
    ASSERT_EQ(deck_of(deck.text()).text(), deck.text()) << "seed " << seed;
    input_error_of([&] { deck.get<double>("mesh/real0"); });  // any other exception fails the test
    input_error_of([&] { deck.get<std::vector<std::int64_t>>("mesh/list0"); });
    deck.warnings();
  }
  EXPECT_GT(accepted, trials / 10);
  EXPECT_LT(accepted, trials - trials / 10);
}

}  // namespace
}  // namespace meshpack::test
