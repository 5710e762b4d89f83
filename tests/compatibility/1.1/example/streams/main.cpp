// Finds the energies of some particles and their order by velocity, as a diamond of tasks:
//
//              +-> compute -+
//     upload --+            +--> download
//              +->  sort  --+
//
// The same four steps are handed to the device in each of the ways that a task can.
// `streams FOLDER` also writes each graph as DOT, and a trace of all runs for ui.perfetto.dev.
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <string>

#include <meshpack/algorithm.hpp>
#include <meshpack/task.hpp>

namespace mp = meshpack;

namespace {

/// The data and the four steps, each of which only queues work on the stream that it is given.
struct Particles {
  static constexpr int count = 200'000;

  mp::MemoryPool memory;
  mp::DeviceView<double*> velocity{"velocity", count};
  mp::DeviceView<double*> energy{"energy", count};
  mp::DeviceView<int*> order{"order", count};
  // Copies to and from pinned memory do not block the host.
  mp::PinnedView<double*> host_velocity{"host velocity", count};
  mp::PinnedView<double*> host_energy{"host energy", count};
  mp::PinnedView<int*> host_order{"host order", count};

  void upload(const mp::Stream& stream) { mp::copy(stream, velocity, host_velocity); }

  void compute(const mp::Stream& stream) {
    const mp::DeviceView<double*> v = velocity;
    const mp::DeviceView<double*> e = energy;
    Kokkos::parallel_for(
        "energy", Kokkos::RangePolicy<>(stream, 0, count),
        KOKKOS_LAMBDA(int n) { e(n) = 0.5 * v(n) * v(n); });
  }

  void sort(const mp::Stream& stream) { mp::argsort(stream, memory, order, velocity); }

  void download(const mp::Stream& stream) {
    mp::copy(stream, host_energy, energy);
    mp::copy(stream, host_order, order);
  }

  void draw_velocities(std::mt19937& random) {
    std::normal_distribution<double> maxwellian;
    for (int n = 0; n < count; ++n) host_velocity(n) = maxwellian(random);
  }

  bool results_are_right() const {
    for (int n = 0; n < count; ++n) {
      if (host_energy(n) != 0.5 * host_velocity(n) * host_velocity(n)) return false;
    }
    return std::is_sorted(host_order.data(), host_order.data() + count,
                          [&](int a, int b) { return host_velocity(a) < host_velocity(b); });
  }
};

using Step = std::function<void(const mp::Stream&)>;

mp::TaskGraph::Node add_step(mp::TaskGraph& graph, const std::string& mode, mp::StreamPool& pool,
                             const char* name, const Step& step) {
  if (mode == "polling") {  // frees the thread; the executor polls an event
    return graph.add(name,
                     [&pool, step]() -> mp::Task<> { co_await mp::suspend_polling(pool, step); });
  }
  if (mode == "callback") {  // frees the thread; the driver calls back
    return graph.add(name,
                     [&pool, step]() -> mp::Task<> { co_await mp::suspend_callback(pool, step); });
  }
  if (mode == "wait") {  // holds the thread
    return graph.add(name, [&pool, step] { mp::wait(pool, step); });
  }
  return graph.add(name, step);  // a device task: its edges never return to the host
}

}  // namespace

int main(int argc, char** argv) {
  const mp::Session session(argc, argv);
  const std::filesystem::path folder = argc > 1 ? argv[1] : "";
  if (argc > 2 || (argc > 1 && !std::filesystem::is_directory(folder))) {
    std::fputs("usage: streams [EXISTING FOLDER FOR THE GRAPHS AND THE TRACE]\n", stderr);
    return 2;
  }

  mp::DeviceContext device({.streams = 2});
  Particles particles{.memory = device.memory()};
  std::mt19937 random(1);
  mp::Executor executor(2);
  executor.start_trace();

  bool all_right = true;
  for (const std::string mode : {"polling", "callback", "wait", "events"}) {
    mp::TaskGraph graph(device.streams());
    const auto add = [&](const char* name, void (Particles::*step)(const mp::Stream&)) {
      return add_step(graph, mode, device.streams(), name, std::bind_front(step, &particles));
    };
    const auto upload = add("upload", &Particles::upload);
    const auto compute = add("compute", &Particles::compute);
    const auto sort = add("sort", &Particles::sort);
    const auto download = add("download", &Particles::download);
    upload.precede(compute, sort);
    download.succeed(compute, sort);

    particles.draw_velocities(random);
    executor.run(graph);

    const bool right = particles.results_are_right();
    const int fastest = particles.host_order(Particles::count - 1);
    std::printf("%-8s  the largest velocity is %.3f, with energy %.3f: %s\n", mode.c_str(),
                particles.host_velocity(fastest), particles.host_energy(fastest),
                right ? "right" : "WRONG");
    all_right &= right;
    if (!folder.empty()) std::ofstream(folder / (mode + ".dot")) << graph.to_dot();
  }
  if (!folder.empty()) std::ofstream(folder / "trace.json") << executor.finish_trace();
  return all_right ? 0 : 1;
}
