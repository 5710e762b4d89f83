#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include <meshpack/comm/device_aware.hpp>
#include <meshpack/driver/invocation.hpp>
#include <meshpack/driver/kokkos_start.hpp>
#include <meshpack/driver/machine_use.hpp>
#include <meshpack/driver/reports.hpp>
#include <meshpack/mesh/refinement.hpp>

namespace meshpack::detail {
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

}  // namespace

std::string program_name(const std::vector<std::string>& arguments) {
  return arguments.empty() ? "meshpack" : std::filesystem::path(arguments[0]).filename().string();
}

Invocation::Invocation(const Communicator& ranks, const std::vector<std::string>& arguments,
                       SetUp set_up, std::optional<Session>& kokkos)
    : ranks_(ranks),
      program_(program_name(arguments)),
      command_(parse_command_line(std::span(arguments).subspan(arguments.empty() ? 0 : 1))),
      set_up_(std::move(set_up)),
      kokkos_(kokkos),
      kokkos_arguments_(kokkos_arguments(program_, command_, ranks_)) {
  if (command_.show_build) {
    command_.own_flags.refuse_unknown();
    say(stdout, build_text());
    return;
  }
  if (!command_.deck && !command_.restart) {
    help_without_a_deck();
    return;
  }
  if (command_.restart) open_checkpoint(*command_.restart);
  const DeckSources sources = gather_sources(ranks_, command_, restart_);
  try {
    take_up(sources.load());
  } catch (const InputError&) {
    if (command_.check_only) throw_every_problem(sources);
    throw;
  }
}

Simulation& Invocation::simulation() {
  if (!loop_ || !simulation_)
    throw Error("this command line only asks for a report, and starts no simulation");
  return *simulation_;
}

void Invocation::rescue(const Communicator& failed_ranks) {
  const std::string outcome = loop_ ? loop_->rescue(failed_ranks) : "";
  if (!outcome.empty()) say(stderr, fmt::format("{}: {}\n", program_, outcome));
  if (stop_) stop_->release_signals();
}

void Invocation::say(std::FILE* to, const std::string& text) const {
  if (ranks_.rank() == 0) std::fputs(text.c_str(), to);
}

void Invocation::open_checkpoint(std::filesystem::path path) {
  std::error_code unknown;
  const std::int64_t is_folder = ranks_.rank() == 0 && std::filesystem::is_directory(path, unknown);
  if (ranks_.all_reduce(is_folder, Reduction::max) != 0) {
    if (!command_.names_output_folder) command_.output_folder = path;
    path = newest_whole_checkpoint(ranks_, path, log_);
    say(stdout, "the newest whole checkpoint is " + path.lexically_normal().string() + "\n");
  }
  restart_ = {path, CheckpointReader(ranks_, path)};
}

void Invocation::need_kokkos() {
  if (!kokkos_) start_kokkos(kokkos_, kokkos_arguments_);
}

void Invocation::help_without_a_deck() {
  std::vector<KeyDescription> own_keys;
  if (kokkos_can_start()) {
    need_kokkos();
    own_keys = keys_of_program(set_up_, command_.own_flags);
  }
  say(stdout, usage_text(program_, command_.own_flags) +
                  keys_text("every program", keys_of_driver()) + keys_text(program_, own_keys));
}

/// Returns if the problem does not lie in the deck.
void Invocation::throw_every_problem(const DeckSources& sources) {
  need_kokkos();
  const auto program = [&](Deck& deck) {
    Simulation trial(internal, Communicator(), std::move(deck), command_.output_folder,
                     command_.own_flags);
    trial.set_up(internal, set_up_, restart_.has_value());
    const Settings settings = fitted_settings(trial);
    if (ranks_.size() == 1) check_memory(ranks_, settings, trial.declarations(internal));
    deck = std::move(trial.deck());
  };
  const std::string problems = DeckSurvey(sources, program, domain_stand_in).problems();
  if (!problems.empty()) throw InputError(problems);
}

Settings Invocation::fitted_settings(Simulation& simulation) const {
  Settings settings = read_settings(simulation.deck(), simulation.declarations(internal), program_);
  if (!restart_) return settings;
  const Declarations& program = simulation.declarations(internal);
  const CheckpointReader& checkpoint = restart_->checkpoint;
  fit_to_saved_mesh(simulation.deck(), program, settings.mesh, checkpoint.spec(),
                    std::ranges::max(checkpoint.keys(), {}, &BlockKey::level).level,
                    settings.warnings);
  check_saved_state(program, *restart_);
  if (const auto warning = simulation.flags(internal).difference_from(checkpoint.contents().state))
    settings.warnings.push_back(*warning);
  for (const std::string& name : checkpoint.species()) {
    const auto name_of = [](const DeclaredParticles& set) { return set.species.name(); };
    if (std::ranges::count(program.particles, name, name_of) > 0) continue;
    settings.warnings.push_back(
        fmt::format("the checkpoint's particles '{}' are no part of this run", name));
  }
  return settings;
}

void Invocation::warn_of_deck(const Deck& deck, const Settings& settings) {
  const int earlier = log_.count();
  for (const auto& warnings : {warnings_of_all_ranks(ranks_, deck), settings.warnings}) {
    for (const std::string& warning : warnings) log_.warn(warning);
  }
  if (!command_.strict || log_.count() == earlier) return;
  throw InputError(fmt::format("--strict refuses a deck with warnings, and this one has {}",
                               log_.count() - earlier));
}

void Invocation::give_verdict(const Declarations& declared, const MeshSpec& spec) const {
  if (restart_) {
    restart_->checkpoint.mesh(spec);
    restart_->checkpoint.verify(declared.fields, declared.block_fields);
  }
  say(stdout, fmt::format("{} {}\n", (restart_ ? restart_->path : *command_.deck).string(),
                          log_.count() == 0 ? "is fine" : "can run, but has " + log_.count_text()));
}

void Invocation::take_up(Deck deck) {
  StopRequest& stop = stop_.emplace(ranks_, started_, command_.wall_limit_seconds);
  need_kokkos();
  FolderAtStart folder{
      ranks_.rank() == 0 ? run_files_in(command_.output_folder) : std::vector<RunFile>(),
      command_.wall_limit_seconds.has_value()};
  Simulation& simulation = simulation_.emplace(internal, ranks_, std::move(deck),
                                               command_.output_folder, command_.own_flags);
  simulation.set_up(internal, set_up_, restart_.has_value());
  simulation.flags(internal).refuse_unknown();
  const Declarations& declared = simulation.declarations(internal);
  const Settings& settings = settings_.emplace(fitted_settings(simulation));
  if (command_.show_help) {
    return say(stdout, usage_text(program_, simulation.flags(internal)) +
                           keys_text("this deck", simulation.deck().known_keys()));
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
  loop_.emplace(simulation, settings, std::exchange(restart_, std::nullopt), std::move(folder),
                log_, stop);
}

}  // namespace meshpack::detail
