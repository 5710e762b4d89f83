# A project of its own: copy this folder, and point CMAKE_PREFIX_PATH at an installed meshpack.
cmake_minimum_required(VERSION 3.25)
project(heat CXX)

if(NOT TARGET meshpack::meshpack)
  find_package(meshpack 1.0 REQUIRED)
endif()

add_executable(heat heat.cpp)
target_link_libraries(heat PRIVATE meshpack::meshpack)
meshpack_tune(heat)
