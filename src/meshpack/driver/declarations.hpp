#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <meshpack/adapt/criterion.hpp>
#include <meshpack/exchange/ghost_exchange.hpp>
#include <meshpack/io/saved_state.hpp>
#include <meshpack/io/variable.hpp>
#include <meshpack/solver/law_kernels.hpp>

namespace meshpack {

namespace detail {

/// The indicator that a deck's `method` names.
struct DerivativeOfOrder {
  int order;

  MESHPACK_INLINE Real operator()(const Neighbors& q) const {
    return order == 1 ? FirstDerivative{}(q) : SecondDerivative{}(q);
  }
};

/// What a deck can name under `variables`, or as the `field` of a criterion.
struct NamedVariable {
  Variable variable;
  std::function<Criterion(int component, const DerivativeOfOrder&, const Thresholds&)> criterion;
};

struct Evolution {
  Field field;
  std::shared_ptr<const LawKernels> kernels;
  Scheme scheme;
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
  std::vector<NamedVariable> variables;
  std::vector<std::function<void(const Stream&, Fields&)>> initial_conditions;
  std::vector<Evolution> evolutions;
  std::vector<std::string> boundary_names;
  std::vector<std::function<void(GhostExchange&)>> exchange_rules;
  std::vector<Criterion> criteria;
  std::function<double(int block)> block_cost;
  std::vector<HistoryColumns> history;
  std::map<std::string, double> parameters;
  std::map<std::string, KeptValue> state;
  std::vector<std::function<void(Real dt)>> after_step;
  std::vector<std::function<void()>> at_end;
  Real time_unit = 1;
};

}  // namespace detail
}  // namespace meshpack
