#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <set>
#include <thread>

#include <fmt/core.h>
#include <sched.h>

#include <meshpack/comm/mpi_session.hpp>
#include <meshpack/core/session.hpp>
#include <meshpack/driver/command_line.hpp>
#include <meshpack/driver/main_loop.hpp>
#include <meshpack/driver/reports.hpp>
#include <meshpack/mesh/refinement.hpp>

namespace meshpack {
namespace {

using namespace detail;

/// Left alone, every rank on a node would start a thread for each core that it may use.
std::vector<std::string> kokkos_arguments(const std::string& program, const CommandLine& command,
                                          const Communicator& ranks) {
  std::vector<std::string> arguments{program};
  const int sharers = ranks.node().size();
  cpu_set_t allowed;
  if (sharers > 1 && !std::getenv("OMP_NUM_THREADS") && !std::getenv("KOKKOS_NUM_THREADS") &&
      sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    const int share = static_cast<int>(std::thread::hardware_concurrency()) / sharers;
    arguments.push_back(
        fmt::format("--kokkos-num-threads={}", max(1, min(share, CPU_COUNT(&allowed)))));
  }
  arguments.insert(arguments.end(), command.kokkos_flags.begin(),
                   command.kokkos_flags.end());  // the last one wins
  return arguments;
}

void start_kokkos(std::optional<Session>& session, std::vector<std::string> arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  int count = static_cast<int>(arguments.size());
  session.emplace(count, pointers.data());
}

Deck load_deck(const Communicator& ranks, const CommandLine& command,
               const std::optional<CheckpointReader>& checkpoint) {
  Deck deck;
  if (checkpoint) deck = Deck::parse(checkpoint->contents().deck, command.restart->string());
  if (command.deck) {
    std::string bytes;
    ranks.agree([&] {
      if (ranks.rank() == 0) bytes = Deck::read_file(*command.deck);
    });
    deck.merge(Deck::parse(ranks.broadcast(bytes), command.deck->string()));
  }
  for (const std::string& assignment : command.overrides) deck.apply_override(assignment);
  return deck;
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

std::string help_without_a_deck(const std::string& program) {
  Simulation example(Communicator(), deck_with_every_block(), ".");
  example.add_field("FIELD");
  read_settings(example.deck(), example.declarations(), program);
  return help_text(program, example.deck());
}

/// `kokkos` belongs to the caller, so that it outlives an exception.
void run_program(const Communicator& ranks, const std::string& program, const CommandLine& command,
                 const std::function<void(Simulation&)>& set_up, std::optional<Session>& kokkos) {
  const auto started = std::chrono::steady_clock::now();
  const auto say = [&](std::FILE* to, const std::string& text) {
    if (ranks.rank() == 0) std::fputs(text.c_str(), to);
  };
  if (command.show_build) return say(stdout, build_text());
  if (command.show_help && !command.deck && !command.restart)
    return say(stdout, help_without_a_deck(program));

  std::optional<CheckpointReader> checkpoint;
  if (command.restart) checkpoint.emplace(ranks, *command.restart);
  Deck deck = load_deck(ranks, command, checkpoint);
  const StopRequest stop(ranks, started, command.wall_limit_seconds);
  start_kokkos(kokkos, kokkos_arguments(program, command, ranks));
  Simulation simulation(ranks, std::move(deck), command.output_folder);
  set_up(simulation);
  const Declarations& declared = simulation.declarations();
  Settings settings = read_settings(simulation.deck(), declared, program);
  if (command.show_help) return say(stdout, help_text(program, simulation.deck()));
  if (checkpoint) {
    fit_to_saved_mesh(simulation.deck(), settings.mesh, checkpoint->saved_spec(),
                      std::ranges::max(checkpoint->saved_keys(), {}, &BlockKey::level).level);
    check_saved_state(declared, *checkpoint, *command.restart);
  }
  for (const auto& warnings :
       {warnings_of_all_ranks(ranks, simulation.deck()), settings.warnings}) {
    for (const std::string& warning : warnings) say(stderr, "warning: " + warning + "\n");
  }
  const MeshSpec& spec = settings.mesh.spec;
  if (command.plan_ranks) {
    const BlockTree tree = checkpoint ? checkpoint->mesh(spec).tree() : initial_tree(spec);
    return say(stdout, plan_text(settings, declared, tree, *command.plan_ranks));
  }
  check_memory(ranks, settings, declared);
  if (command.check_only) {
    if (checkpoint) {
      checkpoint->mesh(spec);
      checkpoint->verify(declared.fields);
    }
    return say(stdout, (checkpoint ? command.restart : command.deck)->string() + " is fine\n");
  }
  MainLoop(simulation, settings, std::move(checkpoint)).run(stop);
}

/// Most errors reach every rank, and are printed once. A rank that finds itself alone ends the job,
/// since the others may be waiting for it.
int report_failure(const Communicator& ranks, const std::string& program,
                   const std::exception& error) {
  const int status = dynamic_cast<const InputError*>(&error) ? 2 : 1;
  std::fflush(stdout);
  if (!ranks.meet_within(std::chrono::seconds(5))) {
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

int run(int argc, char** argv, const std::function<void(Simulation&)>& set_up) {
  const MpiSession mpi;
  std::optional<Session> kokkos;
  const Communicator ranks = Communicator::world();
  const Communicator failed_ranks = ranks.duplicate();  // never in the middle of another collective
  const std::string program =
      argc > 0 ? std::filesystem::path(argv[0]).filename().string() : "meshpack";
  try {
    run_program(ranks, program,
                parse_command_line(std::vector<std::string>(argv + min(argc, 1), argv + argc)),
                set_up, kokkos);
    ranks.barrier();  // a rank that leaves early could not be stopped by one that fails late
    return 0;
  } catch (const std::exception& error) {
    return report_failure(failed_ranks, program, error);
  }
}

}  // namespace meshpack
