#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <meshpack/solver/fault.hpp>

namespace meshpack::detail {
namespace {

std::string describe_fault(const Stream& stream, const Fields& fields, const Field& field, int id,
                           const Index3& index) {
  std::vector<Real> values(field.components());
  std::string state;
  for (int n = 0; n < field.components(); ++n) {
    const Pack::Block block = fields.view(field, id - fields.mesh().first_id(), n);
    if (block.data())
      copy_bytes(stream, &values[n],
                 block.data() + dot(index, fields.mesh().block_shape().strides()), sizeof(Real));
    stream.wait();
    state += fmt::format("{}{} = {:.6g}", n > 0 ? ", " : "", field.component_name(n), values[n]);
  }
  const auto bad = std::ranges::find_if(values, [](Real value) { return !std::isfinite(value); });
  const std::string what =
      bad == values.end()
          ? fmt::format(
                "the signal speed of '{}' is NaN or infinite, as from a negative density or "
                "pressure,",
                field.name())
          : fmt::format("{} is {}", field.component_name(static_cast<int>(bad - values.begin())),
                        std::isnan(*bad) ? "NaN" : "infinite");
  const BlockGeometry geometry = fields.mesh().geometry(id);
  const Vec<3> x = geometry.center(index);
  return fmt::format(
      "{} at position ({:.6g}, {:.6g}, {:.6g}), in block {} on level {}; the state there is {}",
      what, x[0], x[1], x[2], id, geometry.level, state);
}

}  // namespace

void report_fault(const Stream& stream, Fields& fields, const Field& field,
                  const LawKernels& kernels) {
  const Mesh& mesh = fields.mesh();
  const Box interior = mesh.block_shape().interior();
  const auto number =
      static_cast<std::int64_t>(kernels.first_fault(stream, fields.pack(stream, field))) %
      mesh.total_cells();
  const auto id = static_cast<int>(number / interior.size());
  std::string message;
  if (mesh.owns(id))
    message = describe_fault(stream, fields, field, id,
                             interior[static_cast<int>(number % interior.size())]);
  throw Error(mesh.communicator().broadcast(message, mesh.owner(id)));
}

}  // namespace meshpack::detail
