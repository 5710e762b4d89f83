#include <algorithm>

#include <fmt/core.h>

#include <meshpack/exchange/exchanger.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/field/loops.hpp>
#include <meshpack/solver/evaluator.hpp>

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

Evaluator::Evaluator(const Stream& stream, GhostExchange& ghosts, Equations equations,
                     const std::optional<StreamPool>& streams)
    : ghosts_(ghosts),
      equations_(std::move(equations)),
      graph_(streams.value_or(StreamPool(std::vector{stream}))) {
  check_equations(equations_);
  if (const int depth = ghosts.fields().mesh().spec().ghosts; depth < equations_.ghosts) {
    throw Error(fmt::format("the Equations of '{}' read {} layers of ghosts, and the mesh has {}",
                            fields().front().name(), equations_.ghosts, depth));
  }
  if (equations_.tasks) equations_.tasks(graph_, evaluation_);
}

const RegisterUpdate& Evaluator::under_way() const {
  if (!update_) throw Error("an Evaluation can be asked only while its stage runs");
  return *update_;
}

void Evaluator::carry_out(const Stream& stream, const RegisterUpdate& update, int stage, Real start,
                          Real dt) {
  update_ = update;
  stage_ = stage;
  start_ = start;
  dt_ = dt;
  if (update.in == RegisterUpdate::none) {
    for (const Field& field : fields())
      evaluation_.rate(stream, field).store_all(stream, "meshpack: combine stages", NoRate{});
  } else {
    // A value that gets no store would keep what the register held, which often looks plausible.
    const bool checks = (!has_checked_stores_ || checks_requested()) && update.out != update.base &&
                        !update.terms.contains(update.out);
    if (checks) mark_unstored(stream);
    evaluate(stream);
    if (checks) refuse_unstored(stream);
  }
  update_.reset();
}

void Evaluator::evaluate(const Stream& stream) {
  without_rate_ = {fields().begin(), fields().end()};
  if (equations_.before_stage) equations_.before_stage(stream, evaluation_);
  if (equations_.tasks) {
    executor_.run(stream, graph_);
  } else {
    equations_.right_hand_side(stream, evaluation_);
  }
  for (const Field& field : fields()) {
    if (without_rate_.contains(field))
      throw Error(fmt::format("the right-hand side gave field '{}' no rate", field.name()));
  }
}

void Evaluator::mark_unstored(const Stream& stream) const {
  for (const Field& field : equations_.fields) {
    const Pack out = evaluation_.rate(stream, field).pack();
    for_each_element(stream, "meshpack: check a stage", out, MarkUnstored{out});
  }
}

void Evaluator::refuse_unstored(const Stream& stream) {
  has_checked_stores_ = true;
  const DeviceView<int> found(Kokkos::view_alloc(stream.space(), "unstored rates"));
  for (const Field& field : equations_.fields) {
    const Pack out = evaluation_.rate(stream, field).pack();
    for_each_element(stream, "meshpack: check a stage", out, FindUnstored{out, found.data()});
    int any = 0;
    copy_bytes(stream, &any, found.data(), sizeof any);
    stream.wait();
    if (out.mesh().communicator().all_reduce(std::int64_t{any}, Reduction::max) == 0) continue;
    throw Error(fmt::format("the right-hand side stored no rate for some values of field '{}'; {}",
                            field.name(),
                            field.staggered() ? "use store_all, or loop with for_each_element"
                                              : "store a zero where nothing changes"));
  }
}

}  // namespace detail

int Evaluation::stage() const { return evaluator_->stage_; }
Real Evaluation::dt() const { return evaluator_->dt_; }
GhostExchange& Evaluation::ghosts() const { return evaluator_->ghosts_; }

Real Evaluation::time() const {
  return static_cast<Real>(evaluator_->start_ + evaluator_->under_way().time * evaluator_->dt_);
}

Field Evaluation::input(const Field& field) const {
  const auto copies = evaluator_->registers_.find(field);
  return copies == evaluator_->registers_.end() ? field
                                                : copies->second[evaluator_->under_way().in];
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
  const auto copies = evaluator_->registers_.find(field);
  if (copies == evaluator_->registers_.end())
    throw Error(fmt::format("field '{}' is not among the fields of these Equations", field.name()));
  const detail::RegisterUpdate& update = evaluator_->under_way();
  const Field& out = copies->second[update.out];
  evaluator_->without_rate_.erase(field);
  ghosts().exchanger(detail::internal).validity().forget(out);
  Fields& fields = ghosts().fields();
  return {detail::internal, fields.pack(stream, copies->second), fields.pack(stream, out), update,
          dt()};
}

}  // namespace meshpack
