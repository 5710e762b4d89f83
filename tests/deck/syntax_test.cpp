#include <algorithm>

#include "deck_support.hpp"

namespace meshpack::test {
namespace {

TEST(DeckSyntax, EverySpellingReadsAsTheCleanDeck) {
  const std::string clean = "<mesh>\nnx1 = 64\nfields = Rho, p\n";
  const std::vector<std::string> spellings = {
      clean,
      "<mesh>\r\nnx1 = 64\r\nfields = Rho, p\r\n",
      "<mesh>\rnx1 = 64\rfields = Rho, p\r",
      "\xEF\xBB\xBF" + clean,
      "<mesh>\nnx1 = 64\n\xEF\xBB\xBF<mesh>\nfields = Rho, p\n",
      "<mesh>\t\n\tnx1\t=\t64\t\nfields=Rho,\tp\n",
      "  < mesh >\n    nx1 = 64\n\n    fields = Rho, p\n",
      "<mesh>\n\u00A0nx1\u00A0=\u202F64\u200B\nfields = Rho,\u00A0p\n",
      "<mesh>\nnx1\xA0=\xA0 64 # \xC5ngstr\xF6m\nfields = Rho, p\n",
      "<mesh>\xC2\x85nx1\u2003=\u3000\u206064\u2028\v\ffields = Rho, p\u2029",
      "#" + std::string(4094, 'x') + "\u2028" + clean + "# cut short: \xE2\x82",
      utf16_bytes(u"<mesh> # \xD800\nnx1 = 64 # \xDC00\nfields = Rho, p\n", false),
      "<mesh>\nnx1 = 64\nfields = Rho, p",
      "Sod's tube\nwith gamma = 1.4\n=====\n<<< draft >>>\n" + clean,
      "<MESH>\nNx1 = 64\nFIELDS = Rho, p\n",
      "# top\n<mesh> # a <b>\nnx1 = 64# c = d &\n# nx1 = 3\nfields = Rho, p\n",
      "<mesh>\nnx1 = &\n 64\nfields = Rho, & # first\n\n  # then\n  p\n",
      "<comment>\nproblem = x\nwords &\n<5% off\n<someone@example.org>\n" + clean,
      "<mesh>\nnx1 = 64\n<Comment>\nnx1 = 1\n<parthenon/mesh>\nfields = Rho, p\n",
      clean + "<par_end>\nnx1 = 1\n" + std::string(3, '\0') + "\xFF<",
  };
  for (const std::string& bytes : spellings) {
    EXPECT_EQ(deck_of(bytes).text(), clean) << testing::PrintToString(bytes);
  }
}

TEST(DeckSyntax, ReadsUtf16InBothByteOrdersWithOrWithoutAMark) {
  const std::u16string text = u"<job>\r\nname\u00A0= \u00C5\u03C1\u20AC\U0001F600\r\n";
  for (const bool big_endian : {false, true}) {
    for (const std::u16string& marked : {text, u"\uFEFF" + text}) {
      EXPECT_EQ(deck_of(utf16_bytes(marked, big_endian)).text(),
                "<job>\nname = \u00C5\u03C1\u20AC\U0001F600\n");
    }
  }
  const std::string whole = utf16_bytes(u"\uFEFF<a>\nb = 12", false);
  EXPECT_THAT(syntax_error_of(whole.substr(0, whole.size() - 1)), mentions("run.in:2", "UTF-16"));
}

TEST(DeckSyntax, AnEmptyDeckAndEmptyBlocksAreValid) {
  EXPECT_EQ(Deck().text(), "");
  EXPECT_EQ(deck_of("").text(), "");
  EXPECT_EQ(deck_of("<comment>\nwords\n<2d>\n<b>").text(), "<2d>\n\n<b>\n");
}

TEST(DeckSyntax, ErrorsNameFileLineAndCause) {
  const struct {
    std::string bytes, place, cause;
  } cases[] = {
      {"<a>\nb =\n", "run.in:2: a/b", "empty"},
      {"<a>\r\n\r\nb = # later\r\n", "run.in:3: a/b", "empty"},
      {"<a>\rb = 1, &", "run.in:2: a/b", "dangling '&'"},
      {"<a>\nb = 1, &\n2, &\n\n", "run.in:2: a/b", "dangling '&'"},
      {"<a>\nb = x &\nc = 2\n", "run.in:2: a/b", "dangling '&'"},
      {"<a>\nb = x &\n<c>\n", "run.in:2: a/b", "dangling '&'"},
      {"<a>\nb = x &\n<par_end>\n", "run.in:2: a/b", "dangling '&'"},
      {"<a>\nb = caf\xE9\n", "run.in:2: a/b", "UTF-8"},
      {"<a>\nb = \xED\xA0\x80\n", "run.in:2: a/b", "UTF-8"},
      {"<a>\nb = \xF4\x90\x80\x80\n", "run.in:2: a/b", "UTF-8"},
      {utf16_bytes(u"<a>\nb = \xD800x\n", true), "run.in:2: a/b", "UTF-16"},
      {"title\nnx1 = 4\n<a>\n", "run.in:2: 'nx1 = 4'", "before any <block>"},
      {"mesh/nx1=4\n", "run.in:1", "before any <block>"},
      {"<a>\nnx1 4\n", "run.in:2: 'nx1 4'", "no '='"},
      {"<a>\n= 4\n", "run.in:2", "no key"},
      {"<a>\nn x = 4\n", "run.in:2", "a key's name"},
      {"<a>\nb/c = 4\n", "run.in:2", "a key's name"},
      {"<a\nb = 1\n", "run.in:1", "closing '>'"},
      {"<comment>\n<mesh\nb = 1\n", "run.in:2", "closing '>'"},
      {"<comment>\n<my mesh>\nb = 1\n", "run.in:2", "a block's name"},
      {"<a>\n<>\n", "run.in:2", "a block's name"},
      {"<a//b>\n", "run.in:1", "a block's name"},
      {"<a> b = 1\n", "run.in:1", "only a comment"},
      {std::string("<a>\nb = 1") + '\0' + "2\n", "run.in:2", "binary"},
      {"\x89HDF\r\n\x1A\n", "run.in:2", "binary"},
      {std::string(1000, '\0'), "run.in:1", "binary"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT(syntax_error_of(bad.bytes), mentions(bad.place, bad.cause));
  }
}

TEST(DeckSyntax, ReportsAllErrorsInOneMessageOfBoundedLength) {
  EXPECT_THAT(syntax_error_of("a = 1\n<b\nc\nd = 1\ne =\n"),
              mentions("run.in:1:", "run.in:2:", "run.in:3:", "run.in:5:"));

  std::string bytes = "<a>\n";
  for (int n = 0; n < 100; ++n) bytes += std::string(10'000, 'x') + '\n';
  const std::string message = syntax_error_of(bytes);
  EXPECT_EQ(std::count(message.begin(), message.end(), '\n'), 20);
  EXPECT_THAT(message, testing::EndsWith("and 80 more"));
  EXPECT_LT(message.size(), 4000U);
}

TEST(DeckSyntax, AnOverrideSplitsAtTheLastSlashBeforeTheEqualsSign) {
  Deck deck;
  deck.apply_override("Problem/Sod/Table = /Data/a=b.txt");
  deck.apply_override("mesh/nx1=8\r");
  EXPECT_EQ(deck.text(), "<problem/sod>\ntable = /Data/a=b.txt\n\n<mesh>\nnx1 = 8\n");
}

TEST(DeckSyntax, RefusesOverridesThatADeckCouldNotHold) {
  for (const char* bad : {"", "a/b", "b=1", "b=c/d", "/b=1", "a/=1", "a/b=", "a/b=1&", "a/b=1#2",
                          "a/b=1\nc=2", "a/b=\x01", "a b/c=1", "comment/b=1", "par_end/b=1"}) {
    Deck deck;
    EXPECT_THAT(input_error_of([&] { deck.apply_override(bad); }), mentions("command line")) << bad;
    EXPECT_EQ(deck.text(), "");
  }
}

}  // namespace
}  // namespace meshpack::test
