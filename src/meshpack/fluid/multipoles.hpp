#pragma once

#include <cstdint>
#include <vector>

#include <meshpack/elliptic.hpp>
#include <meshpack/fluid/surroundings.hpp>

namespace meshpack::fluid::detail {

/// Gives a solver of -div(grad u / (4 pi G)) = rho the ends of an isolated mesh, where u is minus
/// the potential.
///
/// Mass may lie farther from the centre than a point of the boundary does, as in the corners of a
/// box, and its exterior series would diverge there. So the moments are kept for many spheres: of
/// the mass within each, and of that beyond it.
class Multipoles {
 public:
  Multipoles(const Surroundings& around, int degree, double four_pi_g);

  EllipticEnds ends() const;

  /// From the first variable of `density`. Collective; waits for the device.
  void set_boundary_values(const Stream& stream, const Pack& density, EllipticSolver& solver);

 private:
  /// Of the cosine and the sine, within a sphere and then beyond it.
  using Moments = Vec<4, double>;

  struct Harmonic {
    int degree;
    /// How many times the mesh's own moments of the cosine and the sine count, with its images'.
    Vec<2, double> weights;
  };

  std::vector<std::int64_t> collect(const Stream& stream, const Communicator& ranks, int count);

  Surroundings around_;
  int most_degree_;
  int most_order_;
  double four_pi_g_;
  std::vector<Harmonic> harmonics_;
  DeviceView<Vec<2, double>*> recurrence_;
  /// By copy and moment. Neighbouring threads of a GPU add to neighbouring copies.
  Kokkos::View<std::int64_t**, MemorySpace> copies_;
  DeviceView<std::int64_t*> sums_;
  DeviceView<Moments*> moments_;
  MemoryPool memory_;
};

}  // namespace meshpack::fluid::detail
