# A project of its own: copy this folder, and point CMAKE_PREFIX_PATH at an installed meshpack.
cmake_minimum_required(VERSION 3.25)
project(sparse_advection CXX)

if(NOT TARGET meshpack::meshpack)
  find_package(meshpack REQUIRED)
endif()

add_executable(sparse_advection sparse_advection.cpp)
target_link_libraries(sparse_advection PRIVATE meshpack::meshpack)
meshpack_tune(sparse_advection)
