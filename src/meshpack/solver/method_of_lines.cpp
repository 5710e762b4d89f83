#include <algorithm>
#include <cmath>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/solver/evaluator.hpp>
#include <meshpack/solver/method_of_lines.hpp>

namespace meshpack {
namespace detail {

struct LinesState {
  Evaluator evaluator;
  RungeKutta method;
  std::vector<Field> added{};

  ~LinesState() {
    for (const Field& scratch : added) evaluator.ghosts().fields().remove(scratch);
  }

  /// Those who advance one field take turns, so they share its scratch copies.
  void find_registers(const Stream& stream) {
    Fields& fields = evaluator.ghosts().fields();
    const std::vector<Field> stored = fields.all();
    for (const Field& field : evaluator.fields()) {
      std::vector<Field> copies{field};
      while (std::ssize(copies) < method.registers()) {
        const std::string name = fmt::format("{} (register {})", field.name(), copies.size());
        const auto found = std::ranges::find(stored, name, &Field::name);
        if (found == stored.end()) added.push_back(fields.add(stream, field.scratch(name)));
        copies.push_back(found == stored.end() ? added.back() : *found);
      }
      evaluator.set_registers(field, std::move(copies));
    }
  }
};

}  // namespace detail

MethodOfLines::MethodOfLines(const Stream& stream, GhostExchange& ghosts, Equations equations,
                             RungeKutta method, const std::optional<StreamPool>& streams)
    : state_(new detail::LinesState{{stream, ghosts, std::move(equations), streams},
                                    std::move(method)}) {
  state_->find_registers(stream);
}

MethodOfLines::~MethodOfLines() = default;

void MethodOfLines::set_method(RungeKutta method) { state_->method = std::move(method); }

void MethodOfLines::advance(const Stream& stream, Real time, Real dt) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: method of lines");
  if (!std::isfinite(time + dt))
    throw Error(fmt::format("cannot step by {} from time {}", dt, time));
  state_->find_registers(stream);
  int stage = 0;
  for (const detail::RegisterUpdate& update : state_->method.program(detail::internal).updates) {
    state_->evaluator.carry_out(stream, update, stage, time, dt);
    stage += update.in != detail::RegisterUpdate::none;
  }
  GhostExchange& ghosts = state_->evaluator.ghosts();
  for (const Field& field : state_->evaluator.fields()) {
    if (field.staggered()) ghosts.synchronize(stream, ghosts.fields().pack(stream, field));
  }
}

}  // namespace meshpack
