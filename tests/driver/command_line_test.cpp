#include <gmock/gmock.h>

#include <meshpack/core/error.hpp>
#include <meshpack/driver/command_line.hpp>

namespace meshpack::test {
namespace {

detail::CommandLine command_of(const std::vector<std::string>& arguments) {
  return detail::parse_command_line(arguments);
}

void expect_command_refused(const std::vector<std::string>& arguments, const std::string& cause) {
  EXPECT_THAT([&] { command_of(arguments); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)))
      << testing::PrintToString(arguments);
}

TEST(CommandLine, ADeckAloneLeavesTheDefaults) {
  const detail::CommandLine command = command_of({"-i", "sod.in"});
  EXPECT_EQ(command.deck, "sod.in");
  EXPECT_EQ(command.output_folder, ".");
  EXPECT_FALSE(command.restart || command.wall_limit_seconds || command.plan_ranks);
  EXPECT_FALSE(command.check_only || command.show_build || command.show_help);
}

TEST(CommandLine, TakesEveryFlagInAnyOrder) {
  const detail::CommandLine command =
      command_of({"mesh/nx1=8", "-r", "a.rhdf", "--kokkos-num-threads=2", "-t", "100:02:03", "-n",
                  "-d", "runs/n=8", "-m", "64", "a/b/c=-d/e", "-i", "my deck.in"});
  EXPECT_EQ(command.deck, "my deck.in");
  EXPECT_EQ(command.restart, "a.rhdf");
  EXPECT_EQ(command.output_folder, "runs/n=8");
  EXPECT_EQ(command.wall_limit_seconds, 360'123);
  EXPECT_EQ(command_of({"-i", "a", "-t", "4-04:02:03"}).wall_limit_seconds, 360'123);
  EXPECT_EQ(command.plan_ranks, 64);
  EXPECT_TRUE(command.check_only);
  EXPECT_THAT(command.overrides, testing::ElementsAre("mesh/nx1=8", "a/b/c=-d/e"));
  EXPECT_THAT(command.kokkos_flags, testing::ElementsAre("--kokkos-num-threads=2"));
}

TEST(CommandLine, OnlyHelpAndBuildNeedNoInput) {
  EXPECT_TRUE(command_of({"-h"}).show_help);
  EXPECT_TRUE(command_of({"--help"}).show_help);
  EXPECT_TRUE(command_of({"-c"}).show_build);
  EXPECT_FALSE(command_of({"-r", "a.rhdf"}).deck);
  expect_command_refused({}, "give a deck with -i");
  expect_command_refused({"-n", "a/b=1"}, "give a deck with -i");
}

TEST(CommandLine, RefusesUnknownAndRepeatedArguments) {
  for (const std::string flag : {"-x", "-", "-nc"}) {
    expect_command_refused({"-i", "a", flag}, "unknown flag '" + flag + "'");
  }
  for (const std::string word : {"sod.in", "nx1=4", "mesh/nx1", "a=b/c", ""}) {
    expect_command_refused({"-i", "a", word}, "unexpected argument '" + word + "'");
  }
  for (const std::string value : {"", "=", "=0", "=2x"}) {
    expect_command_refused({"-i", "a", "--kokkos-num-threads" + value}, "at least 1");
  }
  expect_command_refused({"-i", "a", "-i", "b"}, "-i is given more than once");
  expect_command_refused({"-i", "a", "-n", "-n"}, "-n is given more than once");
}

TEST(CommandLine, RefusesMissingAndMalformedValues) {
  for (const std::string flag : {"-i", "-r", "-d", "-t", "-m"}) {
    expect_command_refused({flag}, flag + " needs");
    expect_command_refused({flag, ""}, flag + " needs");
    expect_command_refused({flag, "-n"}, flag + " needs");
  }
  for (const char* time : {"90", "10:00", "1:2:3:4", "::", "0:60:00", "0:00:60", "0:-1:00",
                           "0:00:1.5", "1-00:00", "1-", "1-2-00:00:00", "99999999999:00:00"}) {
    expect_command_refused({"-i", "a", "-t", time}, "HH:MM:SS");
  }
  for (const char* ranks : {"0", "-4", "2.5", "4x", "99999999999"}) {
    expect_command_refused({"-i", "a", "-m", ranks}, "count of ranks");
  }
}

}  // namespace
}  // namespace meshpack::test
