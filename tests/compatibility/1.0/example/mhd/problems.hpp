#pragma once

#include <meshpack/driver.hpp>

#include "plasma.hpp"

namespace mhd {

/// Sets cells from the gas's primitive state at their centres, and the field on their faces.
template <class Gas>
struct SetCell {
  Plasma plasma;
  Gas gas;
  mp::Pack cons;
  mp::Pack faces;

  MESHPACK_INLINE void operator()(const mp::Cell& cell) const {
    cons.store(cell,
               plasma.to_conserved(joined(gas(cons.position(cell)), mp::cell_mean(faces, cell))));
  }
};

/// What a problem sets up. Each reads its keys under `problem/ID`, and gives the field, then the
/// gas.
struct Problem {
  mp::Simulation& sim;
  mp::Field cons;
  mp::Field faces;
  Plasma plasma;

  template <class Potential>
  void set_field(const mp::Vec<3>& uniform, const Potential& potential) const {
    sim.initialize([*this, uniform, potential] {
      mp::set_to_curl(sim.stream(), sim.ghosts(), faces, potential, uniform);
    });
  }

  /// The energy includes that of the field on the faces, so the pressure is exactly as given.
  template <class Gas>
  void set_gas(const Gas& gas) const {
    sim.initialize([*this, gas] {
      const mp::Pack cells = sim.fields().pack(sim.stream(), cons);
      mp::for_each_cell(sim.stream(), "initial gas", cells,
                        SetCell<Gas>{plasma, gas, cells, sim.fields().pack(sim.stream(), faces)});
    });
  }
};

void set_up_blast(const Problem& problem);
void set_up_brio_wu(const Problem& problem);
void set_up_cpaw(const Problem& problem);
void set_up_field_loop(const Problem& problem);
void set_up_linear_wave(const Problem& problem);
void set_up_orszag_tang(const Problem& problem);

}  // namespace mhd
