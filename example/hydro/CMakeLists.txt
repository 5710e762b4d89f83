# A project of its own: copy this folder, and point CMAKE_PREFIX_PATH at an installed meshpack.
cmake_minimum_required(VERSION 3.25)
project(hydro CXX)

if(NOT TARGET meshpack::meshpack)
  find_package(meshpack REQUIRED)
endif()

add_executable(hydro hydro.cpp linear_wave.cpp tracers.cpp accretion.cpp cloud.cpp diffusion.cpp
               instabilities.cpp self_gravity.cpp shocks.cpp turbulence.cpp)
target_link_libraries(hydro PRIVATE meshpack::fluid)
meshpack_tune(hydro)
