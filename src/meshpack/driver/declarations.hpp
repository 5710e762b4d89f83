#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <meshpack/adapt/criterion.hpp>
#include <meshpack/exchange/ghost_exchange.hpp>
#include <meshpack/file/saved_state.hpp>
#include <meshpack/file/variable.hpp>
#include <meshpack/particle/particle_set.hpp>
#include <meshpack/solver/law_kernels.hpp>
#include <meshpack/solver/method_of_lines.hpp>
#include <meshpack/solver/options.hpp>

namespace meshpack {

/// What a Simulation does with a set of particles. The functions run on the host, on every rank.
struct ParticleRules {
  /// Adds the first particles, once the initial mesh and fields are final; or at a restart, if the
  /// checkpoint has none of the species.
  std::function<void(ParticleSet&)> seed{};
  /// Runs after the fields have taken a step, and before `after_step`. It may fill their ghost
  /// cells, but must leave the evolved ones' values alone. The set then migrates.
  std::function<void(ParticleSet&, Real dt)> push{};
  /// What one particle weighs in the load balance, where a cell weighs 1.
  double cost = 1;
};

namespace detail {

/// The indicator that a deck's `method` names.
struct DeckIndicator {
  enum class Method { first_derivative, second_derivative, lohner } method;
  Lohner lohner{};

  MESHPACK_INLINE Real operator()(const Neighbors& q) const {
    return method == Method::first_derivative    ? FirstDerivative{}(q)
           : method == Method::second_derivative ? SecondDerivative{}(q)
                                                 : lohner(q);
  }
};

/// What a deck can name under `variables`, or as the `field` of a criterion.
struct NamedVariable {
  Variable variable;
  std::function<Criterion(int component, const DeckIndicator&, const Thresholds&)> criterion;
};

struct Evolution {
  Field field;
  std::shared_ptr<const LawKernels> kernels;
  Scheme scheme;
  Coupling coupling;
};

struct OwnEvolution {
  Equations equations;
  RungeKutta method;
};

/// It has either a function or equations.
struct SplitOperator {
  std::function<void(Real time, Real dt)> advance{};
  std::optional<Equations> parabolic{};
  Real most_ratio = 0;
  bool only_calms = false;
};

struct DeclaredParticles {
  Species species;
  ParticleRules rules;
};

struct HistoryColumns {
  std::vector<std::string> names;
  std::function<std::vector<Real>(const Stream&, Fields&)> measure;
};

/// A program's own value that goes into checkpoints.
struct KeptValue {
  std::function<void(SavedState&)> save;
  std::function<void(const SavedState&)> restore;
};

/// All that a program's set-up asks for, kept until there is a mesh.
struct Declarations {
  std::vector<Field> fields;
  std::vector<BlockField> block_fields;
  std::vector<NamedVariable> variables;
  std::map<Field, Field> ghosts_read;  // from a computed variable's declaration to its source
  std::vector<std::function<void(const Stream&, Fields&)>> initial_conditions;
  std::vector<Evolution> evolutions;
  std::vector<OwnEvolution> own_evolutions;
  std::vector<SplitOperator> splits;
  std::vector<DeclaredParticles> particles;
  std::set<std::pair<std::string, Field>> boundaries;  // that have a function
  std::vector<std::function<void(GhostExchange&)>> exchange_rules;
  std::vector<Criterion> criteria;
  std::function<double(int block)> block_cost;
  std::vector<HistoryColumns> history;
  std::map<std::string, double> parameters;
  std::map<std::string, KeptValue> state;
  std::vector<std::function<void()>> after_set_up;
  std::vector<std::function<Real()>> step_limits;
  std::vector<std::function<void(Real dt)>> before_step;
  std::vector<std::function<void(const Stream&, const StageStart&)>> before_stage;
  std::vector<std::function<void(Real dt)>> after_step;
  std::vector<std::function<void(bool new_blocks)>> after_remesh;
  std::vector<std::function<void()>> before_output;
  std::vector<std::function<void()>> after_restart;
  std::vector<std::function<void()>> refreshes;
  std::vector<std::function<void()>> at_end;
  std::set<std::string> scheme_blocks;  // of the deck, that `read_scheme` was given
  Real time_unit = 1;
  bool accepts_any_mesh = false;
  decltype(MeshSpec::spacings) spacings;

  /// Whether the deck's `integrator` and `cfl` mean anything to the driver.
  bool evolves() const { return !evolutions.empty() || !own_evolutions.empty(); }
  /// Split or not, and the laws' terms.
  std::vector<const Equations*> all_equations() const;
};

}  // namespace detail
}  // namespace meshpack
