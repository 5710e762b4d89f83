// Tracers in a steady flow on one rank: a midpoint push through an interpolated velocity, and a
// migration. They move up to half a cell a step. An argument replaces their count.
#include <cmath>
#include <cstdlib>
#include <map>
#include <string>

#include <meshpack/particle.hpp>

#include "median_time.hpp"

namespace meshpack::bench {
namespace {

/// Times the library's profiling regions, which do not nest, with the device drained around each.
class RegionTimer {
 public:
  RegionTimer() {
    Kokkos::Tools::Experimental::set_push_region_callback([](const char* name) {
      Kokkos::fence();
      open = name;
      timer.reset();
    });
    Kokkos::Tools::Experimental::set_pop_region_callback([] {
      Kokkos::fence();
      seconds[open] += timer.seconds();
    });
  }
  ~RegionTimer() {
    Kokkos::Tools::Experimental::set_push_region_callback(nullptr);
    Kokkos::Tools::Experimental::set_pop_region_callback(nullptr);
  }

  static inline std::map<std::string, double> seconds;

 private:
  static inline std::string open;
  static inline Kokkos::Timer timer;
};

/// An Arnold-Beltrami-Childress flow, ghost cells included. It keeps the tracers evenly spread.
void set_flow(const Stream& stream, const Pack& flow) {
  for_each_cell(
      stream, "flow", flow, flow.shape().padded(), KOKKOS_LAMBDA(Cell c) {
        const Vec<3> x = 2 * Kokkos::numbers::pi * flow.position(c);
        for (int axis = 0; axis < 3; ++axis)
          flow(c, axis) = (Kokkos::sin(x[(axis + 2) % 3]) + Kokkos::cos(x[(axis + 1) % 3])) / 2;
      });
}

/// Fills a cube at the origin by an additive recurrence, so that ids say nothing about cells.
void scatter(const Stream& stream, ParticleSet& tracers, std::int64_t count, Real side) {
  tracers.add(
      stream, count, KOKKOS_LAMBDA(Particle p, std::int64_t n) {
        Vec<3> x = static_cast<Real>(n) *
                   Vec<3>{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
        for (int axis = 0; axis < 3; ++axis) x[axis] -= Kokkos::floor(x[axis]);
        p.move_to(side * x);
      });
}

void push(const Stream& stream, ParticleSet& tracers, const Pack& flow, Real dt) {
  const Interpolator<3> velocity(flow);
  for_each_particle(
      stream, "push", tracers.pack(stream), KOKKOS_LAMBDA(Particle p) {
        const Vec<3> x = p.position();
        p.move_to(x + dt * velocity(p.block(), x + dt / 2 * velocity(p)));
      });
}

void deposit(const Stream& stream, ParticleSet& tracers, const Field& density, Cloud cloud) {
  tracers.deposit(stream, density, KOKKOS_LAMBDA(Particle) { return 1; }, {.cloud = cloud});
}

void print_milliseconds(const std::string& name, double seconds) {
  print_figure(("particles: milliseconds to " + name).c_str(), 1e3 * seconds);
}

void measure(std::int64_t count, int side) {
  const Stream stream;
  MeshSpec spec{.cells = {side, side, side}, .block_cells = {16, 16, 16}};
  spec.boundaries.fill({"periodic", "periodic"});
  Fields fields(Mesh(Communicator(), spec));
  const Field density = fields.add(stream, "density");
  const Pack flow = fields.pack(stream, fields.add(stream, "flow", {.components = 3}));
  set_flow(stream, flow);
  ParticleSet tracers(fields, Species("tracers"));
  scatter(stream, tracers, count, 1);

  constexpr int steps = 5;
  const auto move = [&] { push(stream, tracers, flow, 0.5 / side); };
  const auto migrate = [&] { tracers.migrate(stream); };
  const auto advance = [&] {
    for (int step = 0; step < steps; ++step) {
      move();
      migrate();
    }
  };
  const double seconds = median_time(advance) / steps;
  print_figure("particles: tracers", static_cast<double>(tracers.total(stream)));
  print_figure("particles: updates a second", static_cast<double>(count) / seconds);
  print_milliseconds("push", median_time(migrate, move));
  print_milliseconds("migrate", median_time(move, migrate));
  {
    const RegionTimer regions;
    advance();
  }
  for (const auto& [region, total] : RegionTimer::seconds)
    print_milliseconds(region.substr(region.rfind(':') + 1), total / steps);

  for (const auto& [name, cloud] : {std::pair("at the nearest point", Cloud::nearest_point),
                                    std::pair("clouds in cells", Cloud::in_cell),
                                    std::pair("triangular clouds", Cloud::triangular)}) {
    print_milliseconds(std::string("deposit ") + name, median_time([&, shape = cloud] {
                         deposit(stream, tracers, density, shape);
                       }));
  }

  ParticleSet crowd(fields, Species("crowd"));
  scatter(stream, crowd, count, 1.0 / side);
  print_milliseconds("migrate all in one cell", median_time([&] { crowd.migrate(stream); }));
  print_milliseconds("deposit all in one cell",
                     median_time([&] { deposit(stream, crowd, density, Cloud::triangular); }));
}

}  // namespace
}  // namespace meshpack::bench

int main(int argc, char** argv) {
  const meshpack::Session session(argc, argv);
  const bool on_cpu = meshpack::detail::device_is_host;
  const double count = argc > 1 ? std::strtod(argv[1], nullptr) : on_cpu ? 1e6 : 1e7;
  meshpack::bench::measure(std::llround(count), on_cpu ? 64 : 128);
}
