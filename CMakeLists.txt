cmake_minimum_required(VERSION 3.25)
project(meshpack VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Block-structured meshes on Kokkos and MPI")

option(MESHPACK_ENABLE_MPI "Use MPI if it is found" ON)
option(MESHPACK_ENABLE_HDF5 "Use HDF5 if it is found" ON)
option(MESHPACK_BUILD_EXAMPLES "Build the example programs" ${PROJECT_IS_TOP_LEVEL})
option(MESHPACK_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(MESHPACK_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MESHPACK_WARNINGS_AS_ERRORS "Fail on a warning in meshpack's own code" OFF)
set(MESHPACK_BACKEND "" CACHE STRING "Insist on this Kokkos backend: OPENMP, SERIAL or CUDA")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(MeshpackDependencies)
include(MeshpackDevelopment)
include(MeshpackTune)

add_subdirectory(src)
include(MeshpackInstall)

if(MESHPACK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
