#include <fstream>
#include <thread>

#include <sys/stat.h>
#include <unistd.h>

#include "deck_support.hpp"

namespace meshpack::test {
namespace {

class DeckFile : public testing::Test {
 protected:
  static constexpr std::size_t limit = std::size_t{16} << 20;

  DeckFile() { std::filesystem::create_directory(folder); }
  ~DeckFile() override { std::filesystem::remove_all(folder); }

  void write(const std::string& bytes) const { std::ofstream(path, std::ios::binary) << bytes; }

  static std::string error_reading(const std::filesystem::path& source) {
    return input_error_of([&] { Deck::read_file(source); });
  }

  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("meshpack_deck_" + std::to_string(getpid()));
  const std::filesystem::path path = folder / "run.in";
};

TEST_F(DeckFile, ReadsRawBytesAndNamesTheFileInMessages) {
  const std::string bytes = utf16_bytes(u"\uFEFF<a>\r\nb = 1\r\n", false);
  write(bytes);
  EXPECT_EQ(Deck::read_file(path), bytes);
  EXPECT_THAT(Deck::load(path).warnings(), testing::ElementsAre(mentions(path.string() + ":2")));
}

TEST_F(DeckFile, RefusesAMissingFileAndAFolder) {
  EXPECT_THAT(error_reading(path), mentions(path.string(), "No such file"));
  EXPECT_THAT(error_reading(folder), mentions(folder.string(), "a folder"));
}

TEST_F(DeckFile, RefusesAnUnreadableFile) {
  if (geteuid() == 0) GTEST_SKIP() << "root can read every file";
  write("<a>\n");
  std::filesystem::permissions(path, std::filesystem::perms::none);
  EXPECT_THAT(error_reading(path), mentions(path.string(), "Permission denied"));
}

TEST_F(DeckFile, TheLimitIs16MiB) {
  write(std::string(limit, '\n'));
  EXPECT_EQ(Deck::read_file(path).size(), limit);
  std::filesystem::resize_file(path, limit + 1);
  EXPECT_THAT(error_reading(path), mentions(path.string(), "16 MiB"));
  EXPECT_THAT(syntax_error_of(std::string(limit + 1, '\n')), mentions("run.in", "16 MiB"));
}

TEST_F(DeckFile, ReadsAPipeUpToTheLimit) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  {
    const std::jthread writer([&] { write("<a>\nb = 1\n"); });
    EXPECT_EQ(Deck::load(path).get<int>("a/b"), 1);
  }
  const std::jthread writer([&] { write(std::string(limit + 1, '\n')); });
  EXPECT_THAT(error_reading(path), mentions("16 MiB"));
}

}  // namespace
}  // namespace meshpack::test
