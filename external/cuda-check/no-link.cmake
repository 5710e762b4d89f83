# The cuda-check preset has no Kokkos library, so its link step only marks a program as checked.
set(CMAKE_CXX_LINK_EXECUTABLE "<CMAKE_COMMAND> -E touch <TARGET>")
