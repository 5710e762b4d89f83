# These presets have no Kokkos library, so their link step only marks a program as checked.
set(CMAKE_CXX_LINK_EXECUTABLE "<CMAKE_COMMAND> -E touch <TARGET>")
