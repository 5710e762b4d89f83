#pragma once

#include <chrono>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include <meshpack/core/session.hpp>
#include <meshpack/deck/survey.hpp>
#include <meshpack/driver/command_line.hpp>
#include <meshpack/driver/help.hpp>
#include <meshpack/driver/main_loop.hpp>

namespace meshpack::detail {

/// The first of a command line's words, without its folder.
std::string program_name(const std::vector<std::string>& arguments);

/// Does what a command line asks for, up to the point where a run can start. Collective.
class Invocation {
 public:
  /// `kokkos` belongs to the caller, so that it outlives an exception.
  Invocation(const Communicator& ranks, const std::vector<std::string>& arguments, SetUp set_up,
             std::optional<Session>& kokkos);

  /// Null if the command only asked for a report.
  MainLoop* loop() { return loop_ ? &*loop_ : nullptr; }
  Simulation& simulation();
  /// Saves what it can after the loop has failed on all of these ranks, and says so.
  void rescue(const Communicator& failed_ranks);

 private:
  void say(std::FILE* to, const std::string& text) const;
  void open_checkpoint(std::filesystem::path path);
  void need_kokkos();
  void help_without_a_deck();
  void throw_every_problem(const DeckSources& sources);
  Settings fitted_settings(Simulation& simulation) const;
  void warn_of_deck(const Deck& deck, const Settings& settings);
  void give_verdict(const Declarations& declared, const MeshSpec& spec) const;
  void take_up(Deck deck);

  Communicator ranks_;
  std::string program_;
  CommandLine command_;
  SetUp set_up_;
  std::optional<Session>& kokkos_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::vector<std::string> kokkos_arguments_;
  WarningLog log_{ranks_};
  std::optional<Restart> restart_;
  std::optional<StopRequest> stop_;
  std::optional<Simulation> simulation_;
  std::optional<Settings> settings_;
  std::optional<MainLoop> loop_;
};

}  // namespace meshpack::detail
