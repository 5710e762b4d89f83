#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include <meshpack/comm/device_aware.hpp>
#include <meshpack/comm/mpi_session.hpp>
#include <meshpack/deck/survey.hpp>
#include <meshpack/driver/command_line.hpp>
#include <meshpack/driver/help.hpp>
#include <meshpack/driver/kokkos_start.hpp>
#include <meshpack/driver/machine_use.hpp>
#include <meshpack/driver/main_loop.hpp>
#include <meshpack/driver/reports.hpp>
#include <meshpack/driver/terminal.hpp>
#include <meshpack/file/file_contents.hpp>
#include <meshpack/mesh/refinement.hpp>

namespace meshpack {
namespace detail {
namespace {

DeckSources gather_sources(const Communicator& ranks, const CommandLine& command,
                           const std::optional<Restart>& restart) {
  DeckSources sources{.overrides = command.overrides};
  if (restart) sources.files.push_back({restart->path, restart->checkpoint.contents().deck});
  if (command.deck) {
    std::string bytes;
    ranks.agree([&] {
      if (ranks.rank() == 0) bytes = Deck::read_file(*command.deck);
    });
    sources.files.push_back({*command.deck, ranks.broadcast(bytes)});
  }
  return sources;
}

/// A key that only some ranks read is not unused.
std::vector<std::string> warnings_of_all_ranks(const Communicator& ranks, const Deck& deck) {
  const std::vector<std::string> mine = deck.warnings();
  const std::set<std::string> own(mine.begin(), mine.end());
  std::vector<std::string> common;
  const std::int64_t count =
      ranks.all_reduce(ranks.rank() == 0 ? std::int64_t{std::ssize(mine)} : 0, Reduction::max);
  for (std::int64_t n = 0; n < count; ++n) {
    std::string warning = ranks.broadcast(ranks.rank() == 0 ? mine[n] : "");
    if (ranks.all_reduce(std::int64_t{own.contains(warning)}, Reduction::min) != 0)
      common.push_back(std::move(warning));
  }
  return common;
}

void check_saved_state(const Declarations& program, const Restart& restart) {
  try {
    for (const auto& [name, value] : program.state)
      value.restore(restart.checkpoint.contents().state);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", restart.path.string(), error.what()));
  }
}

/// Prints an error and returns the exit status. Most errors reach every rank, and are printed once.
/// A rank that finds itself alone ends the job, since the others may be waiting for it.
int report_failure(const Communicator& ranks, const std::string& program,
                   const std::exception& error) {
  const int status = dynamic_cast<const InputError*>(&error) ? 2 : 1;
  std::fflush(stdout);
  if (!ranks.meet_within(internal, std::chrono::seconds(5))) {
    std::fputs(
        fmt::format("{}: error on rank {}: {}\n", program, ranks.rank(), error.what()).c_str(),
        stderr);
    ranks.abort(status);
  }
  if (ranks.rank() == 0)
    std::fputs(fmt::format("{}: error: {}\n", program, error.what()).c_str(), stderr);
  return static_cast<int>(ranks.all_reduce(std::int64_t{status}, Reduction::max));
}

/// Does what a command line asks for. Collective.
class Invocation {
 public:
  /// `kokkos` belongs to the caller, so that it outlives an exception. `failed_ranks` are the same
  /// as `ranks`, and meet only after an error.
  Invocation(const Communicator& ranks, const Communicator& failed_ranks,
             const std::string& program, CommandLine command, const SetUp& set_up,
             std::optional<Session>& kokkos)
      : ranks_(ranks),
        failed_ranks_(failed_ranks),
        program_(program),
        command_(std::move(command)),
        set_up_(set_up),
        kokkos_(kokkos) {}

  void run() {
    if (command_.show_build) return say(stdout, build_text());
    if (!command_.deck && !command_.restart) return help_without_a_deck();
    if (command_.restart) open_checkpoint(*command_.restart);
    const DeckSources sources = gather_sources(ranks_, command_, restart_);
    try {
      run_deck(sources.load());
    } catch (const InputError&) {
      if (command_.check_only) throw_every_problem(sources);
      throw;
    }
  }

  /// Not 0 if the run has failed, and has said so.
  int status() const { return status_; }

 private:
  void say(std::FILE* to, const std::string& text) const {
    if (ranks_.rank() == 0) std::fputs(text.c_str(), to);
  }

  void open_checkpoint(std::filesystem::path path) {
    std::error_code unknown;
    const std::int64_t is_folder =
        ranks_.rank() == 0 && std::filesystem::is_directory(path, unknown);
    if (ranks_.all_reduce(is_folder, Reduction::max) != 0) {
      if (!command_.names_output_folder) command_.output_folder = path;
      path = newest_whole_checkpoint(ranks_, path, log_);
      say(stdout, "the newest whole checkpoint is " + path.lexically_normal().string() + "\n");
    }
    restart_ = {path, CheckpointReader(ranks_, path)};
  }

  void need_kokkos() {
    if (!kokkos_) start_kokkos(kokkos_, kokkos_arguments_);
  }

  void help_without_a_deck() {
    std::vector<KeyDescription> own_keys;
    if (kokkos_can_start()) {
      need_kokkos();
      own_keys = keys_of_program(set_up_);
    }
    say(stdout, usage_text(program_) + keys_text("every program", keys_of_driver()) +
                    keys_text(program_, own_keys));
  }

  /// Returns if the problem does not lie in the deck.
  void throw_every_problem(const DeckSources& sources) {
    need_kokkos();
    const auto program = [&](Deck& deck) {
      Simulation trial(internal, Communicator(), std::move(deck), command_.output_folder);
      set_up_(trial);
      const Settings settings = fitted_settings(trial);
      if (ranks_.size() == 1) check_memory(ranks_, settings, trial.declarations(internal));
      deck = std::move(trial.deck());
    };
    const std::string problems = DeckSurvey(sources, program, domain_stand_in).problems();
    if (!problems.empty()) throw InputError(problems);
  }

  Settings fitted_settings(Simulation& simulation) const {
    Settings settings =
        read_settings(simulation.deck(), simulation.declarations(internal), program_);
    if (!restart_) return settings;
    const Declarations& program = simulation.declarations(internal);
    const CheckpointReader& checkpoint = restart_->checkpoint;
    fit_to_saved_mesh(simulation.deck(), program, settings.mesh, checkpoint.spec(),
                      std::ranges::max(checkpoint.keys(), {}, &BlockKey::level).level,
                      settings.warnings);
    check_saved_state(program, *restart_);
    for (const std::string& name : checkpoint.species()) {
      const auto name_of = [](const DeclaredParticles& set) { return set.species.name(); };
      if (std::ranges::count(program.particles, name, name_of) > 0) continue;
      settings.warnings.push_back(
          fmt::format("the checkpoint's particles '{}' are no part of this run", name));
    }
    return settings;
  }

  void warn_of_deck(const Deck& deck, const Settings& settings) {
    const int earlier = log_.count();
    for (const auto& warnings : {warnings_of_all_ranks(ranks_, deck), settings.warnings}) {
      for (const std::string& warning : warnings) log_.warn(warning);
    }
    if (!command_.strict || log_.count() == earlier) return;
    throw InputError(fmt::format("--strict refuses a deck with warnings, and this one has {}",
                                 log_.count() - earlier));
  }

  void give_verdict(const Declarations& declared, const MeshSpec& spec) const {
    if (restart_) {
      restart_->checkpoint.mesh(spec);
      restart_->checkpoint.verify(declared.fields);
    }
    say(stdout,
        fmt::format("{} {}\n", (restart_ ? restart_->path : *command_.deck).string(),
                    log_.count() == 0 ? "is fine" : "can run, but has " + log_.count_text()));
  }

  void run_loop(Simulation& simulation, const Settings& settings, const StopRequest& stop,
                FolderAtStart folder) {
    MainLoop loop(simulation, settings, std::exchange(restart_, std::nullopt), std::move(folder),
                  log_);
    try {
      loop.run(stop);
    } catch (const std::exception& error) {
      status_ = report_failure(failed_ranks_, program_, error);
      const std::string outcome = loop.rescue(failed_ranks_);
      if (!outcome.empty()) say(stderr, fmt::format("{}: {}\n", program_, outcome));
    }
  }

  void run_deck(Deck deck) {
    const StopRequest stop(ranks_, started_, command_.wall_limit_seconds);
    need_kokkos();
    FolderAtStart folder{
        ranks_.rank() == 0 ? run_files_in(command_.output_folder) : std::vector<RunFile>(),
        command_.wall_limit_seconds.has_value()};
    Simulation simulation(internal, ranks_, std::move(deck), command_.output_folder);
    set_up_(simulation);
    const Declarations& declared = simulation.declarations(internal);
    const Settings settings = fitted_settings(simulation);
    if (command_.show_help) {
      return say(stdout,
                 usage_text(program_) + keys_text("this deck", simulation.deck().known_keys()));
    }
    warn_of_deck(simulation.deck(), settings);
    const MeshSpec& spec = settings.mesh.spec;
    if (command_.plan_ranks) {
      const BlockTree tree =
          restart_ ? restart_->checkpoint.mesh(spec).tree(internal) : initial_tree(spec);
      return say(stdout, plan_text(settings, declared, tree, *command_.plan_ranks));
    }
    check_memory(ranks_, settings, declared);
    if (settings.exec.device_aware_mpi) require_device_aware_mpi(ranks_);
    if (command_.check_only) return give_verdict(declared, spec);
    report_machines(ranks_);
    run_loop(simulation, settings, stop, std::move(folder));
  }

  const Communicator& ranks_;
  const Communicator& failed_ranks_;
  const std::string& program_;
  CommandLine command_;
  const SetUp& set_up_;
  std::optional<Session>& kokkos_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  const std::vector<std::string> kokkos_arguments_ = kokkos_arguments(program_, command_, ranks_);
  WarningLog log_{ranks_};
  int status_ = 0;
  std::optional<Restart> restart_;
};

}  // namespace
}  // namespace detail

int run(int argc, char** argv, const std::function<void(Simulation&)>& set_up) {
  detail::open_missing_standard_streams();
  detail::start_hdf5();
  detail::open_device_for_mpi({argv, argv + argc});
  const MpiSession mpi;
  return run(Communicator::world(), argc, argv, set_up);
}

int run(const Communicator& ranks, int argc, char** argv,
        const std::function<void(Simulation&)>& set_up) {
  std::optional<Session> kokkos;
  const Communicator failed_ranks = ranks.duplicate();  // never in the middle of another collective
  const std::string program =
      argc > 0 ? std::filesystem::path(argv[0]).filename().string() : "meshpack";
  try {
    const detail::CommandLine command =
        detail::parse_command_line(std::vector<std::string>(argv + min(argc, 1), argv + argc));
    detail::Invocation invocation(ranks, failed_ranks, program, command, set_up, kokkos);
    invocation.run();
    if (invocation.status() != 0) return invocation.status();
    ranks.barrier();  // a rank that leaves early could not be stopped by one that fails late
    return 0;
  } catch (const std::exception& error) {
    return detail::report_failure(failed_ranks, program, error);
  }
}

}  // namespace meshpack
