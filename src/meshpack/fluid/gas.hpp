#pragma once

#include <memory>
#include <optional>
#include <string>

#include <meshpack/fluid/gas_state.hpp>
#include <meshpack/fluid/user_kernels.hpp>

namespace meshpack::fluid {
namespace detail {

/// Reads the deck, and declares all that it asks for.
std::shared_ptr<GasState> declare_gas(Simulation& sim, Magnetism magnetism, bool has_own_eos,
                                      const std::function<ChosenKernels(const Options&)>& choose);
/// The same with the library's own kernels.
std::shared_ptr<GasState> declare_ideal_gas(Simulation& sim, Magnetism magnetism);

/// Throws unless the gas has that scalar.
void check_scalar(const GasState& gas, int number);
void add_massive_particles(GasState& gas, const MassiveParticles& particles);

}  // namespace detail

/// A gas in a Simulation, with the physics that the deck chooses; see docs/fluid.md. Make one
/// during set-up, and say the rest in any order. It is a handle, which the run does not need
/// afterwards. Functions that are given a position or a state run on the device.
template <EquationOfState Eos>
class GasOf {
 public:
  explicit GasOf(Simulation& sim, Magnetism magnetism = Magnetism::of_deck)
    requires std::same_as<Eos, IdealGas>
      : state_(detail::declare_ideal_gas(sim, magnetism)), eos_{state_->options.gamma} {}
  /// `gas_with` makes one.
  GasOf(std::shared_ptr<detail::GasState> state, const Eos& eos)
      : state_(std::move(state)), eos_(eos) {}

  Simulation& simulation() const { return state_->sim; }
  /// The conserved variables, and the passive scalars after them.
  const Field& cons() const { return state_->cons; }
  /// The magnetic field, if there is one.
  const std::optional<Field>& faces() const { return state_->faces; }
  int scalars() const { return state_->options.scalars; }
  Converter<Eos> converter() const {
    return {eos_, state_->options.isothermal_sound_speed, state_->options.magnetized};
  }
  /// Throws an InputError that names the key which the deck lacks.
  const Units& units() const { return state_->options.units(simulation().deck(), "this problem"); }

  /// That of self-gravity, in the code's units; zero if the deck has none.
  Real four_pi_g() const {
    return state_->options.self_gravity ? state_->options.self_gravity->four_pi_g : 0;
  }

  /// Starts from `state(x)`, a Primitive. Its magnetic field is taken on the faces, and must have
  /// no divergence there; so give one that varies by `initialize_vector_potential`.
  template <std::invocable<Vec<3>> Function>
  void initialize(const Function& state) const {
    state_->add_to_faces = [&all = *state_, state] {
      const Pack faces = all.sim.pack(*all.faces);
      for_each_element(all.sim.stream(), "meshpack: initial field", faces,
                       detail::AddToFaces<Function>{state, faces});
    };
    state_->set_cells = [&all = *state_, gas = converter(), state] {
      const Pack cells = all.sim.pack(all.cons);
      for_each_cell(all.sim.stream(), "meshpack: initial gas", cells,
                    detail::SetGas<Eos, Function>{gas, state, cells,
                                                  all.faces ? all.sim.pack(*all.faces) : cells});
    };
  }

  /// Adds the curl of `potential(x)` to that field. It must be periodic where the mesh is.
  template <std::invocable<Vec<3>> Function>
  void initialize_vector_potential(const Function& potential) const {
    state_->set_curl = [&all = *state_, potential] {
      set_to_curl(all.sim.stream(), all.sim.ghosts(), *all.faces, potential);
    };
  }

  /// Starts one passive scalar from `fraction(x)`, in place of zero. The deck must have it.
  template <std::invocable<Vec<3>> Fraction>
  void initialize_scalar(int number, const Fraction& fraction) const {
    detail::check_scalar(*state_, number);
    set_scalars(number, number + 1, fraction);
  }
  /// The same with `fraction(x, n)`, for as many as the deck has.
  template <std::invocable<Vec<3>, int> Fraction>
  void initialize_scalars(const Fraction& fraction) const {
    set_scalars(0, scalars(), fraction);
  }

  /// A boundary beyond which the gas is `state(x, time)`, a Primitive, and its scalars have
  /// `fraction(x, time, n)`. A deck's `ix1_bc` and its kin can then give the name.
  template <std::invocable<Vec<3>, Real> Function,
            std::invocable<Vec<3>, Real, int> Fraction = detail::NoFractions>
  void add_boundary(const std::string& name, const Function& state,
                    const Fraction& fraction = {}) const {
    simulation().add_boundary(
        name, cons(), detail::GivenGas<Eos, Function, Fraction>{converter(), state, fraction});
    if (faces()) simulation().add_boundary(name, *faces(), detail::GivenFaces<Function>{state});
  }

  /// Adds `potential(x)`, or `potential(x, time)`, to that of the deck's gravity. It is asked at
  /// centroids, also for one cell beyond each end of the domain.
  template <class Function>
    requires std::invocable<Function, Vec<3>> || std::invocable<Function, Vec<3>, Real>
  void add_potential(const Function& potential) const {
    state_->potentials.push_back({[potential](const Stream& stream, const Pack& to, Real time) {
                                    detail::add_potential(stream, to, potential, time);
                                  },
                                  std::invocable<Function, Vec<3>, Real>});
  }

  /// Lets particles that the Simulation has add their mass to self-gravity, and fall in it and in
  /// all other gravity. The gas then moves them, so their own rules need no `push`. `velocity` must
  /// come from `add_vector`. Throws an InputError unless the deck has self-gravity.
  void add_massive_particles(const Species& species, Attribute<Real> mass,
                             Attribute<Real> velocity) const {
    detail::add_massive_particles(*state_, {species, mass, velocity});
  }

  /// Adds `source(state, x, time)`, a Conserved, to the rate of change in each stage. A force's
  /// work must be in its energy, and its magnetic field is ignored.
  template <std::invocable<Primitive, Vec<3>, Real> Function>
  void add_source(const Function& source) const {
    const auto store = [field = cons(), gas = converter(), source](const Stream& stream,
                                                                   const Evaluation& now) {
      const Pack in = now.ghosts().fields().pack(stream, now.input(field));
      for_each_cell(
          stream, "meshpack: source", in,
          detail::StoreSource<Eos, Function>{gas, source, in, now.rate(stream, field), now.time()});
    };
    state_->coupling.terms.push_back({.fields = {cons()}, .right_hand_side = store, .ghosts = 0});
  }

  /// The same for `heat(state, x, time)`, the energy that a unit of volume gains in a unit of time.
  template <std::invocable<Primitive, Vec<3>, Real> Function>
  void add_heating(const Function& heat) const {
    simulation().deck().require("hydro/eos", converter().has_energy(), "cannot be heated");
    add_source(detail::Heating<Function>{heat});
  }

  /// Stirs the gas as the deck's `problem/turbulence` and `modes` say, and offers `acc` to
  /// snapshots.
  void add_driving() const { detail::add_driving(*state_); }

  /// A column with the integral of `density(state, x)` over the domain.
  template <std::invocable<Primitive, Vec<3>> Function>
  void add_history(const std::string& name, const Function& density) const {
    simulation().add_history(name, [&all = *state_, gas = converter(), density] {
      const Pack cells = all.sim.pack(all.cons);
      return integral_over_cells(all.sim.stream(), "meshpack: history", cells,
                                 detail::OfGas<Eos, Function>{gas, density, cells});
    });
  }

  /// Refines by `quantity(state, x)` itself, or by an indicator of it, such as FirstDerivative.
  template <std::invocable<Primitive, Vec<3>> Function,
            std::invocable<const Neighbors&> Indicator = detail::OwnValue>
  void add_criterion(const Function& quantity, const Thresholds& thresholds,
                     const Indicator& indicator = {}) const {
    simulation().add_criterion({std::vector{cons()},
                                detail::OfGas<Eos, Function>{converter(), quantity}, indicator,
                                thresholds});
  }

 private:
  template <class Fraction>
  void set_scalars(int begin, int end, const Fraction& fraction) const {
    state_->set_scalars.push_back([=, &all = *state_, first = converter().first_scalar()] {
      const Pack cells = all.sim.pack(all.cons);
      for_each_cell(all.sim.stream(), "meshpack: initial scalars", cells,
                    detail::SetScalars<Fraction>{fraction, cells, first, begin, end});
    });
  }

  std::shared_ptr<detail::GasState> state_;
  Eos eos_;
};

/// An ideal gas, which the deck makes adiabatic or isothermal. Its kernels are in the library.
using Gas = GasOf<IdealGas>;

}  // namespace meshpack::fluid
