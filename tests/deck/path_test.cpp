#include <fstream>

#include <unistd.h>

#include "deck_support.hpp"

namespace meshpack::test {
namespace {

/// Works in a folder of its own.
class DeckPath : public testing::Test {
 protected:
  using Path = std::filesystem::path;

  DeckPath() {
    std::filesystem::create_directory(root);
    std::filesystem::current_path(root);
  }
  ~DeckPath() override {
    std::filesystem::current_path(start);
    std::filesystem::remove_all(root);
  }

  static Path touch(const Path& file) {
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << "1 2\n";
    return file;
  }
  static Deck deck_in(const Path& folder, const std::string& value) {
    return Deck::parse("<a>\nfile = " + value, (folder / "run.in").string());
  }

  const Path start = std::filesystem::current_path();
  const Path root = std::filesystem::canonical(std::filesystem::temp_directory_path()) /
                    ("meshpack_path_" + std::to_string(getpid()));
};

TEST_F(DeckPath, TheWorkingFolderComesFirstAndAMissingFileKeepsItsName) {
  Deck deck = deck_in("decks", "t.txt");
  EXPECT_EQ(deck.get_path("a/file"), "t.txt");
  touch(root / "decks/t.txt");
  touch(root / "t.txt");
  EXPECT_EQ(deck.get_path("a/file"), "t.txt");
  EXPECT_THAT(deck.warnings(), testing::IsEmpty());
  EXPECT_THAT(input_error_of([&] { deck.get_path("a/other"); }), mentions("a/other is missing"));
}

TEST_F(DeckPath, AFileBesideTheDeckIsFoundAgainFromItsText) {
  const Path file = touch(root / "my  decks, a=b & c/t.txt");
  Deck deck = deck_in(file.parent_path().filename(), "t.txt");
  EXPECT_EQ(deck.get_path("a/file"), file);
  std::filesystem::current_path(start);
  EXPECT_EQ(deck.get_path("a/file"), file);
  EXPECT_EQ(deck_of(deck.text()).get_path("a/file"), file);
}

TEST_F(DeckPath, EachValueBelongsToTheFileThatSetIt) {
  touch(root / "first/t.txt");
  const Path file = touch(root / "second/t.txt");
  Deck deck = deck_in("first", "t.txt");
  deck.merge(deck_in("second", "t.txt"));
  EXPECT_EQ(deck.get_path("a/file"), file);
  deck.apply_override("a/file=t.txt");
  EXPECT_EQ(deck.get_path("a/file"), "t.txt");
}

TEST_F(DeckPath, LeavesALinkedFolderByItsRealParent) {
  touch(root / "real/decks/run.in");
  const Path file = touch(root / "real/tables/t.txt");
  std::filesystem::create_directory_symlink("real/decks", "link");
  EXPECT_EQ(deck_in("link", "../tables/t.txt").get_path("a/file"), file);
}

TEST_F(DeckPath, APathThatNoDeckCanHoldStaysOutOfTheText) {
  for (const char* folder : {"run#2", "a\tb", "a\nb", "a\u00A0b"}) {
    const Path file = touch(root / folder / "t.txt");
    Deck deck = deck_in(folder, "t.txt");
    EXPECT_EQ(deck.get_path("a/file"), file);
    EXPECT_EQ(deck.get_path("a/file"), file);
    EXPECT_EQ(deck.text(), "<a>\nfile = t.txt\n");
  }
}

TEST_F(DeckPath, InSuchAWorkingFolderTheTextHasARelativePath) {
  const Path file = touch(root / "run#2/decks/t.txt");
  std::filesystem::current_path("run#2");
  Deck deck = deck_in("decks", "t.txt");
  EXPECT_EQ(deck.get_path("a/file"), file);
  EXPECT_EQ(deck_of(deck.text()).get_path("a/file"), "decks/t.txt");
}

}  // namespace
}  // namespace meshpack::test
