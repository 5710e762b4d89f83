# A project of its own: copy this folder, and point CMAKE_PREFIX_PATH at an installed meshpack.
cmake_minimum_required(VERSION 3.25)
project(wind CXX)

if(NOT TARGET meshpack::meshpack)
  find_package(meshpack REQUIRED)
endif()

add_executable(wind wind.cpp)
target_link_libraries(wind PRIVATE meshpack::fluid)
meshpack_tune(wind)
