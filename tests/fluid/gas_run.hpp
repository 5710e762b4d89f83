#pragma once

#include <optional>

#include <meshpack/fluid.hpp>

#include "support/shared_folder.hpp"

namespace meshpack::test {

using fluid::Conserved;
using fluid::Gas;
using fluid::Primitive;

/// A run on 32 cells over [0, 1], whose ends are periodic unless the overrides say otherwise.
class GasRun {
 public:
  GasRun(const std::vector<std::string>& overrides,
         const std::function<void(Simulation&)>& set_up) {
    folder_.write(
        "gas.in",
        "<mesh>\nnx1 = 32\nx1min = 0\nx1max = 1\nx2min = 0\nx2max = 1\nix1_bc = periodic\n"
        "ox1_bc = periodic\nix2_bc = periodic\nox2_bc = periodic\n<meshblock>\nnx1 = 8\n"
        "nx2 = 8\n<time>\ntlim = 0.2\nncycle_out = 0\n<hydro>\ngamma = 1.4\n");
    std::vector<std::string> words{"gas", "-i", folder_ / "gas.in", "-d", folder_ / "."};
    words.insert(words.end(), overrides.begin(), overrides.end());
    run_.emplace(Communicator::world(), words, set_up);
  }

  Simulation& sim() const { return run_->simulation(); }
  void finish() {
    while (run_->step()) {
    }
  }
  void restart(const std::string& checkpoint, const std::function<void(Simulation&)>& set_up) {
    const std::vector<std::string> words{"gas", "-r", folder_ / checkpoint, "-d", folder_ / "."};
    run_.emplace(Communicator::world(), words, set_up);
  }
  std::string read(const std::string& name) const { return folder_.read(name); }

 private:
  SharedFolder folder_;
  std::optional<Run> run_;
};

template <class Eos, class Exact>
struct DistanceFrom {
  fluid::Converter<Eos> gas;
  Exact exact;
  Pack cons;

  KOKKOS_FUNCTION Real operator()(const Cell& cell) const {
    const Primitive w = gas.primitive(cons, cell);
    const Primitive right = exact(cons.position(cell));
    const Vec<3> v = w.velocity - right.velocity;
    const Vec<3> b = w.magnetic_field - right.magnetic_field;
    return Kokkos::abs(w.density - right.density) + Kokkos::abs(w.pressure - right.pressure) +
           Kokkos::sqrt(dot(v, v)) + Kokkos::sqrt(dot(b, b));
  }
};

/// The mean distance of the primitives from `exact(x)`.
template <class Eos, class Exact>
Real error_of(const fluid::GasOf<Eos>& gas, const Exact& exact) {
  const Pack cons = gas.simulation().pack(gas.cons());
  return integral_over_cells(gas.simulation().stream(), "error", cons,
                             DistanceFrom<Eos, Exact>{gas.converter(), exact, cons});
}

struct Uniform {
  Primitive state;

  KOKKOS_FUNCTION Primitive operator()(Vec<3>, Real = 0) const { return state; }
};

}  // namespace meshpack::test
