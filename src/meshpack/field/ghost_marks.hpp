#pragma once

#include <cstdint>
#include <type_traits>

#include <meshpack/core/numbers.hpp>
#include <meshpack/core/spaces.hpp>

namespace meshpack::detail {

/// What a checked program keeps in a ghost until something writes it. An access by reference may be
/// a read or a write, so it turns `unfilled` into `accessed`, which only a read leaves in place.
enum class GhostMark { unfilled, accessed };

using RealBits = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;

/// A mark is a negative subnormal number, which arithmetic takes for zero. It is made from its own
/// address, so that a copy of it is no mark.
MESHPACK_INLINE RealBits mark_bits(const Real* address, GhostMark mark) {
  constexpr RealBits sign = RealBits{1} << (8 * sizeof(Real) - 1);
  constexpr RealBits leading = RealBits{1} << (sizeof(Real) == 8 ? 51 : 22);
  const auto place =
      static_cast<RealBits>(reinterpret_cast<std::uintptr_t>(address) / sizeof(Real));
  return sign | leading | ((2 * place + static_cast<RealBits>(mark)) & (leading - 1));
}

MESHPACK_INLINE Real mark_at(const Real* address, GhostMark mark) {
  return Kokkos::bit_cast<Real>(mark_bits(address, mark));
}

MESHPACK_INLINE bool has_mark(const Real* address, GhostMark mark) {
  return Kokkos::bit_cast<RealBits>(*address) == mark_bits(address, mark);
}

}  // namespace meshpack::detail
