#pragma once

#include <cstdio>

#include <meshpack/core/spaces.hpp>

// What the checks of docs/checked.md share. One program may mix files with and without
// MESHPACK_CHECKED, so the macro changes no layout, and only functions that are always inlined.

/// Marks a check. Out of line, it adds one call to each access, and little to compile.
#ifdef __CUDACC__
#define MESHPACK_CHECK __noinline__ KOKKOS_INLINE_FUNCTION
#else
#define MESHPACK_CHECK [[gnu::noinline]] KOKKOS_INLINE_FUNCTION
#endif

namespace meshpack::detail {

/// Whether any file of the program is checked, so that the library must do its part.
bool checks_requested();
bool request_checks();

#ifdef MESHPACK_CHECKED
constexpr bool file_is_checked = true;
inline const bool has_checked_file = request_checks();
#else
constexpr bool file_is_checked = false;
#endif

/// Prints as `printf` does and ends the program, from the host or from a kernel.
template <class... Arguments>
KOKKOS_FUNCTION void fail_check(const char* format, Arguments... arguments) {
  KOKKOS_IF_ON_HOST((std::fflush(stdout); std::fprintf(stderr, format, arguments...);))
  KOKKOS_IF_ON_DEVICE((Kokkos::printf(format, arguments...);))
  Kokkos::abort("meshpack: a check failed; see docs/checked.md");
}

}  // namespace meshpack::detail
