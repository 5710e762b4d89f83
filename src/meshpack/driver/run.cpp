#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include <meshpack/comm/device_aware.hpp>
#include <meshpack/comm/mpi_session.hpp>
#include <meshpack/driver/command_line.hpp>
#include <meshpack/driver/help.hpp>
#include <meshpack/driver/kokkos_start.hpp>
#include <meshpack/driver/machine_use.hpp>
#include <meshpack/driver/main_loop.hpp>
#include <meshpack/driver/reports.hpp>
#include <meshpack/io/deck_survey.hpp>
#include <meshpack/io/file_contents.hpp>
#include <meshpack/mesh/refinement.hpp>

namespace meshpack {
namespace detail {
namespace {

DeckSources gather_sources(const Communicator& ranks, const CommandLine& command,
                           const std::optional<CheckpointReader>& checkpoint) {
  DeckSources sources{.overrides = command.overrides};
  if (checkpoint) sources.files.push_back({*command.restart, checkpoint->contents().deck});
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

void check_saved_state(const Declarations& program, const CheckpointReader& checkpoint,
                       const std::filesystem::path& path) {
  try {
    for (const auto& [name, value] : program.state) value.restore(checkpoint.contents().state);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

/// Does what a command line asks for. Collective.
class Launch {
 public:
  /// `kokkos` belongs to the caller, so that it outlives an exception.
  Launch(const Communicator& ranks, const std::string& program, const CommandLine& command,
         const SetUp& set_up, std::optional<Session>& kokkos)
      : ranks_(ranks), program_(program), command_(command), set_up_(set_up), kokkos_(kokkos) {}

  void run() {
    if (command_.show_build) return say(stdout, build_text());
    if (!command_.deck && !command_.restart) return help_without_a_deck();
    if (command_.restart) checkpoint_.emplace(ranks_, *command_.restart);
    const DeckSources sources = gather_sources(ranks_, command_, checkpoint_);
    try {
      run_deck(sources.load());
    } catch (const InputError&) {
      if (command_.check_only) throw_every_problem(sources);
      throw;
    }
  }

 private:
  void say(std::FILE* to, const std::string& text) const {
    if (ranks_.rank() == 0) std::fputs(text.c_str(), to);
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
    const std::string problems =
        DeckSurvey(sources, [&](Deck& deck) {
          Simulation trial(internal, Communicator(), std::move(deck), command_.output_folder);
          set_up_(trial);
          const Settings settings = fitted_settings(trial);
          if (ranks_.size() == 1) check_memory(ranks_, settings, trial.declarations(internal));
          deck = std::move(trial.deck());
        }).problems();
    if (!problems.empty()) throw InputError(problems);
  }

  Settings fitted_settings(Simulation& simulation) const {
    Settings settings =
        read_settings(simulation.deck(), simulation.declarations(internal), program_);
    if (checkpoint_) {
      fit_to_saved_mesh(simulation.deck(), simulation.declarations(internal), settings.mesh,
                        checkpoint_->spec(),
                        std::ranges::max(checkpoint_->keys(), {}, &BlockKey::level).level);
      check_saved_state(simulation.declarations(internal), *checkpoint_, *command_.restart);
    }
    return settings;
  }

  void run_deck(Deck deck) {
    const StopRequest stop(ranks_, started_, command_.wall_limit_seconds);
    need_kokkos();
    Simulation simulation(internal, ranks_, std::move(deck), command_.output_folder);
    set_up_(simulation);
    const Declarations& declared = simulation.declarations(internal);
    const Settings settings = fitted_settings(simulation);
    if (command_.show_help) {
      return say(stdout,
                 usage_text(program_) + keys_text("this deck", simulation.deck().known_keys()));
    }
    for (const auto& warnings :
         {warnings_of_all_ranks(ranks_, simulation.deck()), settings.warnings}) {
      for (const std::string& warning : warnings) say(stderr, "warning: " + warning + "\n");
    }
    const MeshSpec& spec = settings.mesh.spec;
    if (command_.plan_ranks) {
      const BlockTree tree =
          checkpoint_ ? checkpoint_->mesh(spec).tree(internal) : initial_tree(spec);
      return say(stdout, plan_text(settings, declared, tree, *command_.plan_ranks));
    }
    check_memory(ranks_, settings, declared);
    if (settings.exec.device_aware_mpi) require_device_aware_mpi(ranks_);
    if (command_.check_only) {
      if (checkpoint_) {
        checkpoint_->mesh(spec);
        checkpoint_->verify(declared.fields);
      }
      return say(stdout, (checkpoint_ ? command_.restart : command_.deck)->string() + " is fine\n");
    }
    report_machines(ranks_);
    MainLoop loop(simulation, settings, std::exchange(checkpoint_, std::nullopt));
    loop.run(stop);
  }

  const Communicator& ranks_;
  const std::string& program_;
  const CommandLine& command_;
  const SetUp& set_up_;
  std::optional<Session>& kokkos_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  const std::vector<std::string> kokkos_arguments_ = kokkos_arguments(program_, command_, ranks_);
  std::optional<CheckpointReader> checkpoint_;
};

/// Most errors reach every rank, and are printed once. A rank that finds itself alone ends the job,
/// since the others may be waiting for it.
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

}  // namespace
}  // namespace detail

int run(int argc, char** argv, const std::function<void(Simulation&)>& set_up) {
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
    detail::Launch(ranks, program, command, set_up, kokkos).run();
    ranks.barrier();  // a rank that leaves early could not be stopped by one that fails late
    return 0;
  } catch (const std::exception& error) {
    return detail::report_failure(failed_ranks, program, error);
  }
}

}  // namespace meshpack
