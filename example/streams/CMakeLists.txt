# A project of its own: copy this folder, and point CMAKE_PREFIX_PATH at an installed meshpack.
cmake_minimum_required(VERSION 3.25)
project(streams CXX)

if(NOT TARGET meshpack::meshpack)
  find_package(meshpack REQUIRED)
endif()

add_executable(streams main.cpp)
target_link_libraries(streams PRIVATE meshpack::meshpack)
meshpack_tune(streams)

if(MESHPACK_BUILD_TESTS)
  add_test(NAME example.streams COMMAND streams)
  set_tests_properties(example.streams PROPERTIES LABELS example ENVIRONMENT OMP_PROC_BIND=false)
endif()
