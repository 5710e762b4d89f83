# The Kokkos package of the cuda-check preset: headers configured for CUDA, and no library.
get_filename_component(_include "${CMAKE_CURRENT_LIST_DIR}/../../../include/kokkos" ABSOLUTE)
if(NOT TARGET Kokkos::kokkos)
  add_library(Kokkos::kokkos INTERFACE IMPORTED)
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_include}")
endif()
set(Kokkos_DEVICES CUDA SERIAL)
set(Kokkos_CXX_COMPILER_ID NVIDIA)
unset(_include)
