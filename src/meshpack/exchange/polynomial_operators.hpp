#pragma once

#include <meshpack/core/vec.hpp>

namespace meshpack {
namespace detail {

struct PolynomialRestriction {
  using State = Vec<1>;
  int order;
};

struct PolynomialProlongation {
  using State = Vec<1>;
  int order;
  bool conservative;
};

}  // namespace detail

/// Interpolates point values of any centring, exactly for polynomials of a degree below `Order`
/// along each axis. It neither conserves nor limits. Blocks need `Order` cells, and any depth of
/// ghosts will do. See docs/levels.md.
template <int Order>
struct LagrangeProlongation : detail::PolynomialProlongation {
  static_assert(Order >= 2 && Order <= 6, "the order must be from 2 to 6");
  constexpr LagrangeProlongation() : PolynomialProlongation{Order, false} {}
};

/// The same towards a coarser level, where the mean would be of second order for point values.
template <int Order>
struct LagrangeRestriction : detail::PolynomialRestriction {
  static_assert(Order >= 2 && Order <= 6, "the order must be from 2 to 6");
  constexpr LagrangeRestriction() : PolynomialRestriction{Order} {}
};

/// Prolongs averages over cells, faces or edges, to at least this order. Children keep their
/// parent's mean, and the default restriction is exact for averages. It does not limit. Blocks need
/// `Order` cells, and one more if that is even.
template <int Order>
struct ConservativeProlongation : detail::PolynomialProlongation {
  static_assert(Order >= 2 && Order <= 6, "the order must be from 2 to 6");
  constexpr ConservativeProlongation() : PolynomialProlongation{Order, true} {}
};

}  // namespace meshpack
