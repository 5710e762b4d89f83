#pragma once

#include <map>
#include <optional>
#include <set>

#include <meshpack/solver/equations.hpp>
#include <meshpack/task/executor.hpp>

namespace meshpack::detail {

/// Runs the right-hand side of some Equations for one update of their registers at a time.
class Evaluator {
 public:
  /// Throws unless they suit the mesh. Tasks are spread over `streams`, if there are any.
  Evaluator(const Stream& stream, GhostExchange& ghosts, Equations equations,
            const std::optional<StreamPool>& streams);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  const std::vector<Field>& fields() const { return equations_.fields; }
  GhostExchange& ghosts() const { return ghosts_; }
  /// The field itself, and then its copies.
  void set_registers(const Field& field, std::vector<Field> registers) {
    registers_[field] = std::move(registers);
  }

  /// For the step of `dt` from the time `start`.
  void carry_out(const Stream& stream, const RegisterUpdate& update, int stage, Real start,
                 Real dt);

 private:
  friend class meshpack::Evaluation;

  const RegisterUpdate& under_way() const;
  void evaluate(const Stream& stream);
  void mark_unstored(const Stream& stream) const;
  void refuse_unstored(const Stream& stream);

  GhostExchange& ghosts_;
  Equations equations_;
  TaskGraph graph_;
  Executor executor_;
  Evaluation evaluation_{internal, *this};
  std::map<Field, std::vector<Field>> registers_;

  std::optional<RegisterUpdate> update_;  // the one under way
  int stage_ = 0;
  Real start_ = 0;
  Real dt_ = 0;
  std::set<Field> without_rate_;
  bool has_checked_stores_ = false;
};

}  // namespace meshpack::detail
