#include <cmath>

#include <meshpack/field/reductions.hpp>

namespace meshpack::detail {

double identity_of(Reduction operation) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return operation == Reduction::sum ? 0 : operation == Reduction::min ? infinity : -infinity;
}

void combine_in_curve_order(const Stream& stream, const Communicator& ranks, Reduction operation,
                            const PinnedView<double**>& partials, std::span<Real> result) {
  stream.wait();
  const std::vector<double> all = ranks.all_gather<double>({partials.data(), partials.size()});
  for (std::size_t column = 0; column < result.size(); ++column) {
    double total = identity_of(operation);
    double lost = 0;  // what a sum has rounded away, which would otherwise grow with the mesh
    for (std::size_t n = column; n < all.size(); n += result.size()) {
      const double next = combine(operation, total, all[n]);
      const double absorbed = next - total;
      lost += (total - (next - absorbed)) + (all[n] - absorbed);
      total = next;
    }
    result[column] = static_cast<Real>(
        operation == Reduction::sum && std::isfinite(lost) ? total + lost : total);
  }
}

}  // namespace meshpack::detail
