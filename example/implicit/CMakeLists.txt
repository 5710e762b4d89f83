# A project of its own: copy this folder, and point CMAKE_PREFIX_PATH at an installed meshpack.
cmake_minimum_required(VERSION 3.25)
project(implicit CXX)

if(NOT TARGET meshpack::meshpack)
  find_package(meshpack REQUIRED)
endif()

add_executable(implicit implicit.cpp)
target_link_libraries(implicit PRIVATE meshpack::meshpack)
meshpack_tune(implicit)
