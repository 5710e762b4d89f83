#include <algorithm>
#include <cmath>
#include <set>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/exchange/exchanger.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/field/loops.hpp>
#include <meshpack/solver/method_of_lines.hpp>
#include <meshpack/task/executor.hpp>

namespace meshpack {
namespace detail {

void check_equations(const Equations& equations) {
  if (equations.fields.empty()) throw Error("Equations need at least one field");
  const std::string& first = equations.fields.front().name();
  if (!equations.right_hand_side == !equations.tasks)
    throw Error(fmt::format("the Equations of '{}' need either a right_hand_side or tasks", first));
  for (const Field& field : equations.fields) {
    if (field.properties().integer)
      throw Error(fmt::format("field '{}' holds integers, and so has no rate", field.name()));
    if (std::ranges::count(equations.fields, field) > 1)
      throw Error(fmt::format("Equations name field '{}' twice", field.name()));
  }
}

struct NoRate {
  MESHPACK_INLINE Real operator()(const Cell&, int) const { return 0; }
};

constexpr Real unstored = -Kokkos::Experimental::finite_max_v<Real>;

struct MarkUnstored {
  Pack out;

  MESHPACK_INLINE void operator()(const Cell& cell, int variable) const {
    if (out.allocated(cell.block)) out(cell, variable) = unstored;
  }
};

struct FindUnstored {
  Pack out;
  int* found;

  MESHPACK_INLINE void operator()(const Cell& cell, int variable) const {
    if (out.allocated(cell.block) && out(cell, variable) == unstored)
      Kokkos::atomic_store(found, 1);
  }
};

struct LinesState {
  GhostExchange& ghosts;
  Equations equations;
  RungeKutta method;
  TaskGraph graph;
  Executor executor{};
  Evaluation evaluation{internal, *this};
  std::map<Field, std::vector<Field>> registers{};
  std::vector<Field> added{};

  const RegisterUpdate* update = nullptr;  // the one under way
  int stage = 0;
  Real start = 0;
  Real dt = 0;
  std::set<Field> without_rate{};
  bool has_checked_stores = false;

  ~LinesState() {
    for (const Field& scratch : added) ghosts.fields().remove(scratch);
  }

  const RegisterUpdate& under_way() const {
    if (!update) throw Error("an Evaluation can be asked only while its stage runs");
    return *update;
  }

  /// Those who advance one field take turns, so they share its scratch copies.
  void find_registers(const Stream& stream) {
    Fields& fields = ghosts.fields();
    const std::vector<Field> stored = fields.all();
    for (const Field& field : equations.fields) {
      std::vector<Field>& copies = registers[field] = {field};
      while (std::ssize(copies) < method.registers()) {
        const std::string name = fmt::format("{} (register {})", field.name(), copies.size());
        const auto found = std::ranges::find(stored, name, &Field::name);
        if (found == stored.end()) added.push_back(fields.add(stream, field.scratch(name)));
        copies.push_back(found == stored.end() ? added.back() : *found);
      }
    }
  }

  void carry_out(const Stream& stream) {
    if (update->in == RegisterUpdate::none) {
      for (const Field& field : equations.fields)
        evaluation.rate(stream, field).store_all(stream, "meshpack: combine stages", NoRate{});
      return;
    }
    // A value that gets no store would keep what the register held, which often looks plausible.
    const bool checks = (!has_checked_stores || checks_requested()) &&
                        update->out != update->base && !update->terms.contains(update->out);
    if (checks) mark_unstored(stream);
    without_rate = {equations.fields.begin(), equations.fields.end()};
    if (equations.before_stage) equations.before_stage(stream, evaluation);
    if (equations.tasks) {
      executor.run(stream, graph);
    } else {
      equations.right_hand_side(stream, evaluation);
    }
    ++stage;
    for (const Field& field : equations.fields) {
      if (without_rate.contains(field))
        throw Error(fmt::format("the right-hand side gave field '{}' no rate", field.name()));
    }
    if (checks) refuse_unstored(stream);
  }

  void mark_unstored(const Stream& stream) const {
    for (const Field& field : equations.fields) {
      const Pack out = evaluation.rate(stream, field).pack();
      for_each_element(stream, "meshpack: check a stage", out, MarkUnstored{out});
    }
  }

  void refuse_unstored(const Stream& stream) {
    has_checked_stores = true;
    const DeviceView<int> found(Kokkos::view_alloc(stream.space(), "unstored rates"));
    for (const Field& field : equations.fields) {
      const Pack out = evaluation.rate(stream, field).pack();
      for_each_element(stream, "meshpack: check a stage", out, FindUnstored{out, found.data()});
      int any = 0;
      copy_bytes(stream, &any, found.data(), sizeof any);
      stream.wait();
      if (out.mesh().communicator().all_reduce(std::int64_t{any}, Reduction::max) == 0) continue;
      throw Error(fmt::format(
          "the right-hand side stored no rate for some values of field '{}'; {}", field.name(),
          field.staggered() ? "use store_all, or loop with for_each_element"
                            : "store a zero where nothing changes"));
    }
  }
};

}  // namespace detail

int Evaluation::stage() const { return state_->stage; }
Real Evaluation::dt() const { return state_->dt; }
GhostExchange& Evaluation::ghosts() const { return state_->ghosts; }

Real Evaluation::time() const {
  return static_cast<Real>(state_->start + state_->under_way().time * state_->dt);
}

Field Evaluation::input(const Field& field) const {
  const auto copies = state_->registers.find(field);
  return copies == state_->registers.end() ? field : copies->second[state_->under_way().in];
}

Pack Evaluation::pack(const Stream& stream, const Field& field) const {
  Pack state = ghosts().fields().pack(stream, input(field));
  ghosts().fill(stream, state, time());
  return state;
}

NeighborhoodPack Evaluation::neighborhood(const Stream& stream, const Field& field,
                                          Reach reach) const {
  NeighborhoodPack state = ghosts().fields().neighborhood(stream, input(field), reach);
  ghosts().fill(stream, state, time());
  return state;
}

Rate Evaluation::rate(const Stream& stream, const Field& field) const {
  const auto copies = state_->registers.find(field);
  if (copies == state_->registers.end())
    throw Error(fmt::format("field '{}' is not among the fields of these Equations", field.name()));
  const detail::RegisterUpdate& update = state_->under_way();
  const Field& out = copies->second[update.out];
  state_->without_rate.erase(field);
  ghosts().exchanger(detail::internal).validity().forget(out);
  Fields& fields = ghosts().fields();
  return {detail::internal, fields.pack(stream, copies->second), fields.pack(stream, out), update,
          dt()};
}

MethodOfLines::MethodOfLines(const Stream& stream, GhostExchange& ghosts, Equations equations,
                             RungeKutta method, const std::optional<StreamPool>& streams)
    : state_(new detail::LinesState{ghosts, std::move(equations), std::move(method),
                                    TaskGraph(streams.value_or(StreamPool(std::vector{stream})))}) {
  const Equations& own = state_->equations;
  detail::check_equations(own);
  if (const int depth = ghosts.fields().mesh().spec().ghosts; depth < own.ghosts) {
    throw Error(fmt::format("the Equations of '{}' read {} layers of ghosts, and the mesh has {}",
                            own.fields.front().name(), own.ghosts, depth));
  }
  state_->find_registers(stream);
  if (own.tasks) own.tasks(state_->graph, state_->evaluation);
}

MethodOfLines::~MethodOfLines() = default;

void MethodOfLines::set_method(RungeKutta method) {
  state_->update = nullptr;
  state_->method = std::move(method);
}

void MethodOfLines::advance(const Stream& stream, Real time, Real dt) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: method of lines");
  if (!std::isfinite(time + dt))
    throw Error(fmt::format("cannot step by {} from time {}", dt, time));
  state_->find_registers(stream);
  state_->stage = 0;
  state_->start = time;
  state_->dt = dt;
  for (const detail::RegisterUpdate& update : state_->method.program(detail::internal).updates) {
    state_->update = &update;
    state_->carry_out(stream);
  }
  state_->update = nullptr;
  for (const Field& field : state_->equations.fields) {
    if (field.staggered())
      state_->ghosts.synchronize(stream, state_->ghosts.fields().pack(stream, field));
  }
}

}  // namespace meshpack
