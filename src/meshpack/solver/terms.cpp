#include <algorithm>

#include <fmt/core.h>

#include <meshpack/solver/terms.hpp>

namespace meshpack::detail {

Terms::Terms(const Stream& stream, GhostExchange& ghosts, const std::vector<Equations>& terms,
             const Registers& registers) {
  const Field& solution = registers.states.front();
  // Only the first starts from the solution, and all that it advances then goes on from there.
  std::vector<Equations> widest_first;
  for (const Equations& term : terms)
    widest_first.insert(term.fields.size() > 1 ? widest_first.begin() : widest_first.end(), term);
  for (const Equations& term : widest_first) {
    if (term.tasks || solution.has(Property::sparse))
      throw Error(fmt::format("the terms of '{}' need a dense field, and can have no tasks",
                              solution.name()));
    Evaluator& evaluator = evaluators_.emplace_back(stream, ghosts, term, std::nullopt);
    evaluator.set_registers(solution, registers.states);
    if (!registers.faces.empty()) evaluator.set_registers(registers.faces.front(), registers.faces);
    const auto is_foreign = [&](const Field& field) {
      return field != solution && std::ranges::count(registers.faces, field) == 0;
    };
    if (std::ranges::any_of(term.fields, is_foreign) ||
        std::ranges::count(term.fields, solution) == 0) {
      throw Error(fmt::format("a term's fields must be '{}', with or without its magnetic field",
                              solution.name()));
    }
  }
}

// The stage keeps only 1 - keep of its base.
void Terms::move_base(const Stream& stream, const StageRule& rule, int stage, Real start, Real dt) {
  RegisterUpdate update{
      .in = rule.in, .weight = rule.weight / (1 - rule.keep), .time = rule.time, .out = rule.out};
  for (Evaluator& evaluator : evaluators_) {
    evaluator.carry_out(stream, update, stage, start, dt);
    update.base = rule.out;
  }
}

}  // namespace meshpack::detail
