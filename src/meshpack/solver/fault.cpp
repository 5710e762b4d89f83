#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <meshpack/solver/fault.hpp>

namespace meshpack::detail {
namespace {

std::string describe_fault(const Stream& stream, const Fields& fields, const Field& stored_in,
                           const LawKernels& kernels, int id, const Index3& index) {
  const Field field = stored_in.original();
  std::vector<Real> values(field.components());
  std::string state;
  for (int n = 0; n < field.components(); ++n) {
    const Pack::Block block = fields.view(stored_in, id - fields.mesh().first_id(), n);
    if (block.data())
      copy_bytes(stream, &values[n],
                 block.data() + dot(index, fields.mesh().block_shape().strides()), sizeof(Real));
    stream.wait();
    state += fmt::format("{}{} = {:.6g}", n > 0 ? ", " : "", field.component_name(n), values[n]);
  }
  const std::string place = place_text(fields.mesh().geometry(id), index);
  const auto bad = std::ranges::find_if(values, [](Real value) { return !std::isfinite(value); });
  if (bad != values.end()) {
    return fmt::format("{} is {} {}; the state there is {}",
                       field.component_name(static_cast<int>(bad - values.begin())),
                       std::isnan(*bad) ? "NaN" : "infinite", place, state);
  }
  const std::string diagnosis = kernels.diagnose(values);
  return fmt::format(
      "the signal speed of '{}' is NaN or infinite{} {}, {}; the state there is {}", field.name(),
      kernels.traits().limits_step ? ", or its max_time_step is not positive," : "", place,
      diagnosis.empty() ? "as from a negative density or pressure" : "because " + diagnosis, state);
}

}  // namespace

void report_fault(const Stream& stream, Fields& fields, std::span<const Stage> stages,
                  const LawKernels& kernels) {
  const Mesh& mesh = fields.mesh();
  const Box interior = mesh.block_shape().interior();
  const auto rank_in = [&](const Stage& stage) {
    return static_cast<std::int64_t>(kernels.first_fault(stream, stage));
  };
  const Stage& faulty = *std::find_if(stages.begin(), stages.end() - 1, [&](const Stage& stage) {
    return rank_in(stage) < 2 * mesh.total_cells();
  });
  const Field& field = faulty.out.fields().front();
  const std::int64_t number = rank_in(faulty) % mesh.total_cells();
  const auto id = static_cast<int>(number / interior.size());
  std::string message;
  if (mesh.owns(id))
    message = describe_fault(stream, fields, field, kernels, id,
                             interior[static_cast<int>(number % interior.size())]);
  throw StateError(mesh.communicator().broadcast(message, mesh.owner(id)));
}

}  // namespace meshpack::detail
