// Heat diffusion on an adaptive mesh, with its own kernels and main loop: docs/tutorial.md.
#include <cstdio>
#include <cstdlib>
#include <optional>

#include <mpi.h>

#include <meshpack/adapt.hpp>
#include <meshpack/io.hpp>

namespace mp = meshpack;
using mp::Real;

constexpr Real wall_flux = 20;

mp::MeshSpec plate() {
  mp::MeshSpec spec{.cells = {32, 32, 1}, .block_cells = {8, 8, 1}, .ghosts = 1, .max_level = 2};
  spec.boundaries[mp::x1] = {"heater", "reflecting"};
  spec.boundaries[mp::x2] = {"reflecting", "reflecting"};
  return spec;
}

void set_hot_spot(const mp::Stream& stream, const mp::Pack& u) {
  mp::for_each_cell(
      stream, "hot spot", u, KOKKOS_LAMBDA(mp::Cell cell) {
        const mp::Vec<3> r = u.position(cell) - mp::Vec<3>{0.6, 0.5, 0.5};
        u(cell) = 1 + 10 * Kokkos::exp(-500 * mp::dot(r, r));
      });
}

struct Heater {
  KOKKOS_FUNCTION void operator()(const mp::Pack& u, const mp::GhostCell& ghost) const {
    u(ghost.cell) = u(ghost.mirror) + wall_flux * ghost.distance;
  }
};

void diffuse(const mp::Stream& stream, mp::GhostExchange& ghosts, const mp::Pack& u,
             const mp::Pack& loss, Real dt) {
  ghosts.fill(stream, u);
  mp::flux_divergence(
      stream, "heat flux", ghosts, loss, KOKKOS_LAMBDA(mp::Cell cell, mp::Axis axis) {
        return (u(cell - axis) - u(cell)) * u.geometry(cell).inverse_spacing[axis];
      });
  mp::for_each_cell(
      stream, "update", u, KOKKOS_LAMBDA(mp::Cell cell) { u(cell) -= dt * loss(cell); });
}

Real total_heat(const mp::Stream& stream, const mp::Pack& u) {
  return mp::integral_over_cells(
      stream, "total", u, KOKKOS_LAMBDA(mp::Cell cell) { return u(cell); });
}

void simulate(const mp::Communicator& ranks, long last_cycle, const char* checkpoint) {
  std::optional<mp::CheckpointReader> saved;
  if (checkpoint) saved.emplace(ranks, checkpoint);

  const mp::Stream stream;
  mp::Fields fields(saved ? saved->mesh() : mp::Mesh(ranks, plate()));
  const mp::Field heat = fields.add(stream, "heat");
  const mp::Field loss = fields.add(stream, "loss", {.derived = true});

  mp::GhostExchange ghosts(fields);
  ghosts.add_boundary("heater", heat, Heater{});

  mp::Remesher remesher(ghosts);
  remesher.add_criterion({heat, 0, mp::FirstDerivative{}, {.refine = 0.05, .coarsen = 0.02}});

  mp::Checkpoint now;
  if (saved) {
    now = saved->contents();
    saved->read_fields(stream, fields);
    remesher.set_counters(now.state.get<std::vector<int>>("counters"));
  } else {
    remesher.refine_initially(stream, [&] { set_hot_spot(stream, fields.pack(stream, heat)); });
  }

  for (; now.cycle < last_cycle; ++now.cycle) {
    const Real dx = fields.mesh().spacing(fields.mesh().finest_level())[mp::x1];
    const Real dt = dx * dx / 5;
    diffuse(stream, ghosts, fields.pack(stream, heat), fields.pack(stream, loss), dt);
    now.time += dt;
    remesher.adapt(stream);
  }

  now.state.set("counters", remesher.counters());
  mp::write_checkpoint(stream, fields, now, "heat.rhdf");
  mp::write_snapshot(stream, fields, {.variables = {heat}, .time = now.time}, "heat.phdf");
  mp::write_picture(stream, fields, {.variable = heat, .time = now.time}, "heat.png");

  const Real total = total_heat(stream, fields.pack(stream, heat));
  if (ranks.rank() == 0) std::printf("time = %.15g, heat = %.15g\n", now.time, total);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);

  // Of several ranks, the first stands for the rest of your program.
  int rank = 0, size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm workers = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 && size > 1 ? MPI_UNDEFINED : 0, rank, &workers);

  int status = 0;
  if (workers != MPI_COMM_NULL) {
    try {
      char* rest = nullptr;
      const long last_cycle = argc > 1 ? std::strtol(argv[1], &rest, 10) : 0;
      if (last_cycle <= 0 || *rest) throw mp::InputError("usage: heat LAST_CYCLE [CHECKPOINT]");
      simulate(mp::Communicator(workers), last_cycle, argc > 2 ? argv[2] : nullptr);
    } catch (const mp::Error& error) {
      if (rank == size - 1) std::fprintf(stderr, "heat: %s\n", error.what());
      status = 1;
    }
    MPI_Comm_free(&workers);
  }

  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
