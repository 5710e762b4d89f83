#include <meshpack/file/history.hpp>

#include "support/messages.hpp"
#include "support/shared_folder.hpp"

namespace meshpack::test {
namespace {

TEST(History, ResumesAfterATimeAndKeepsWhatItDrops) {
  const SharedFolder folder;
  const auto write = [&](std::optional<double> resume_at, const std::vector<double>& times,
                         const std::string& column = "mass") {
    HistoryFile file(Communicator::world(), folder / "a.hst", {"time", column}, resume_at);
    for (const double time : times) file.append(std::vector{time, -time});
    return folder.read("a.hst");
  };
  const std::string whole = write(0.5, {0, 0.1, 0.2, 0.3});  // with no file, it starts one
  EXPECT_EQ(write(0.3, {}), whole);
  EXPECT_THAT(folder.names(), testing::ElementsAre("a.hst"));

  EXPECT_EQ(write(0.1, {0.2, 0.3}), whole);
  EXPECT_EQ(folder.read("a.hst.1"), whole);

  folder.write("a.hst", whole.substr(0, whole.size() - 30));  // as a crash may leave it
  EXPECT_EQ(write(0.25, {0.3}), whole);

  EXPECT_EQ(write(0.3, {}, "energy"), "# Athena++ history data\n# [1]=time [2]=energy\n");
  EXPECT_EQ(folder.read("a.hst.3"), whole);
}

TEST(History, OneWithTheHeadingOfVersionOneGoesOnInPlace) {
  const SharedFolder folder;
  const Communicator world = Communicator::world();
  const std::string heading = "# meshpack history\n# [1]=time\n";
  for (const std::string& earlier : {heading, heading + " 0.5\n"}) {
    folder.write("a.hst", earlier);
    EXPECT_TRUE(detail::has_columns(world, folder / "a.hst", {"time"}));
    EXPECT_FALSE(detail::has_columns(world, folder / "a.hst", {"time", "mass"}));
    HistoryFile(world, folder / "a.hst", {"time"}, 0.5).append(std::vector{1.0});
    EXPECT_EQ(folder.read("a.hst"), earlier + " 1.0000000000000000e+00\n");
    EXPECT_THAT(folder.names(), testing::ElementsAre("a.hst"));
  }
}

}  // namespace
}  // namespace meshpack::test
