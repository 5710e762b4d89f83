# A project of its own: copy this folder and hydro/ side by side, and point CMAKE_PREFIX_PATH at an
# installed meshpack.
cmake_minimum_required(VERSION 3.25)
project(cooling CXX)

if(NOT TARGET meshpack::meshpack)
  find_package(meshpack REQUIRED)
endif()
if(NOT TARGET meshpack::kernels)
  message(FATAL_ERROR "cooling needs a meshpack that was built with Kokkos Kernels.")
endif()
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/../hydro/blast.hpp)
  message(FATAL_ERROR "cooling includes the headers of example/hydro: copy that folder beside this one.")
endif()

add_executable(cooling cooling.cpp)
target_link_libraries(cooling PRIVATE meshpack::fluid meshpack::kernels)
meshpack_tune(cooling)
