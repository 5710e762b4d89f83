// Touches each thing that the library links: Kokkos, fmt, and MPI and HDF5 if it has them.
#include <cstdio>

#include <meshpack/io.hpp>

namespace mp = meshpack;

mp::Real integrate_a_ramp(const mp::Stream& stream, const mp::Pack& u) {
  mp::for_each_cell(stream, "ramp", u, KOKKOS_LAMBDA(mp::Cell c) { u(c) = u.position(c)[0]; });
  return mp::integral_over_cells(stream, "total", u, KOKKOS_LAMBDA(mp::Cell c) { return u(c); });
}

int main() {
  const mp::MpiSession mpi;
  const mp::Session kokkos;
  const mp::Stream stream;
  mp::Fields fields(
      mp::Mesh(mp::Communicator::world(), {.cells = {16, 16, 1}, .block_cells = {8, 8, 1}}));
  const mp::Field ramp = fields.add(stream, "ramp");
  std::printf("MPI: %s\n", MESHPACK_HAS_MPI ? "yes" : "no");
  std::printf("integral = %g\n", integrate_a_ramp(stream, fields.pack(stream, ramp)));
  mp::write_picture(stream, fields, {.variable = ramp}, "outside.png");
  try {
    mp::write_snapshot(stream, fields, {.variables = {ramp}}, "outside.phdf");
  } catch (const mp::InputError& error) {
    std::printf("%s\n", error.what());
    return MESHPACK_HAS_HDF5;
  }
}
