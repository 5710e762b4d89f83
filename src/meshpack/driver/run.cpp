#include <chrono>
#include <cmath>
#include <cstdio>

#include <fmt/core.h>

#include <meshpack/comm/mpi_session.hpp>
#include <meshpack/driver/invocation.hpp>
#include <meshpack/driver/kokkos_start.hpp>
#include <meshpack/driver/run.hpp>
#include <meshpack/driver/terminal.hpp>
#include <meshpack/file/file_contents.hpp>

namespace meshpack {
namespace {

int status_for(const std::exception& error) {
  return dynamic_cast<const InputError*>(&error) ? 2 : 1;
}

/// Most errors reach every rank. A rank that finds itself alone ends the job, since the others may
/// be waiting for it.
void meet_or_abort(const Communicator& ranks, const std::string& program,
                   const std::exception& error) {
  std::fflush(stdout);
  if (ranks.meet_within(detail::internal, std::chrono::seconds(5))) return;
  std::fputs(fmt::format("{}: error on rank {}: {}\n", program, ranks.rank(), error.what()).c_str(),
             stderr);
  ranks.abort(status_for(error));
}

}  // namespace

struct Run::State {
  /// Throws on all ranks, or on none.
  void together(const std::function<void()>& work) const {
    try {
      work();
    } catch (const std::exception& error) {
      meet_or_abort(failed_ranks, program, error);
      throw;
    }
  }

  std::string program;
  Communicator failed_ranks;  // never in the middle of another collective
  std::optional<Session> kokkos{};
  std::optional<detail::Invocation> invocation{};
  detail::MainLoop* loop = nullptr;
};

Run::Run(const Communicator& ranks, const std::vector<std::string>& arguments,
         const std::function<void(Simulation&)>& set_up)
    : state_(new State{detail::program_name(arguments), ranks.duplicate()}) {
  state_->together([&] {
    state_->loop = state_->invocation.emplace(ranks, arguments, set_up, state_->kokkos).loop();
    if (state_->loop) state_->loop->start();
  });
}

Run::~Run() = default;

bool Run::step(double until) {
  bool stepped = false;
  state_->together([&] { stepped = state_->loop && state_->loop->step(until); });
  return stepped;
}

bool Run::finished() const { return !state_->loop || state_->loop->finished(); }

Simulation& Run::simulation() const { return state_->invocation->simulation(); }

void Run::change(const std::function<void()>& action) {
  simulation();  // which throws if there is none
  state_->together([&] { state_->loop->change(action); });
}

void Run::end() {
  if (!state_->loop) return;
  if (state_->loop->failed()) return state_->invocation->rescue(state_->failed_ranks);
  state_->together([&] { state_->loop->end(); });
}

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
  const std::vector<std::string> arguments(argv, argv + argc);
  std::optional<detail::Invocation> invocation;
  try {
    if (detail::MainLoop* const loop =
            invocation.emplace(ranks, arguments, set_up, kokkos).loop()) {
      loop->start();
      while (loop->step(INFINITY)) {
      }
      loop->end();
    }
    invocation.reset();
    ranks.barrier();  // a rank that leaves early could not be stopped by one that fails late
    return 0;
  } catch (const std::exception& error) {
    const std::string program = detail::program_name(arguments);
    meet_or_abort(failed_ranks, program, error);
    if (ranks.rank() == 0)
      std::fputs(fmt::format("{}: error: {}\n", program, error.what()).c_str(), stderr);
    const auto status = failed_ranks.all_reduce(std::int64_t{status_for(error)}, Reduction::max);
    if (invocation) invocation->rescue(failed_ranks);
    return static_cast<int>(status);
  }
}

}  // namespace meshpack
