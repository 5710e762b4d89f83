# A project of its own: copy this folder and hydro/ side by side, and point CMAKE_PREFIX_PATH at an
# installed meshpack.
cmake_minimum_required(VERSION 3.25)
project(mhd CXX)

if(NOT TARGET meshpack::meshpack)
  find_package(meshpack REQUIRED)
endif()
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/../hydro/set_up.hpp)
  message(FATAL_ERROR "mhd shares the problems of example/hydro: copy that folder beside this one.")
endif()

set(shared accretion.cpp cloud.cpp diffusion.cpp instabilities.cpp self_gravity.cpp shocks.cpp
           turbulence.cpp)
list(TRANSFORM shared PREPEND ../hydro/)
add_executable(mhd mhd.cpp problems.cpp waves.cpp ${shared})
target_link_libraries(mhd PRIVATE meshpack::fluid)
meshpack_tune(mhd)
