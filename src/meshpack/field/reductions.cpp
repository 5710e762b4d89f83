#include <cmath>

#include <meshpack/field/reductions.hpp>

namespace meshpack::detail {

Real identity_of(Reduction operation) {
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  return operation == Reduction::sum ? 0 : operation == Reduction::min ? infinity : -infinity;
}

void combine_in_curve_order(const Stream& stream, const Communicator& ranks, Reduction operation,
                            const PinnedView<Real**>& partials, std::span<Real> result) {
  stream.wait();
  const std::vector<Real> all = ranks.all_gather<Real>({partials.data(), partials.size()});
  for (std::size_t column = 0; column < result.size(); ++column) {
    Real total = identity_of(operation);
    Real lost = 0;  // what a sum has rounded away, which would otherwise grow with the mesh
    for (std::size_t n = column; n < all.size(); n += result.size()) {
      const Real next = combine(operation, total, all[n]);
      const Real absorbed = next - total;
      lost += (total - (next - absorbed)) + (all[n] - absorbed);
      total = next;
    }
    result[column] = operation == Reduction::sum && std::isfinite(lost) ? total + lost : total;
  }
}

}  // namespace meshpack::detail
