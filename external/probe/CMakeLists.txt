# Configures only if a supported Kokkos whose default backend is BACKEND is installed.
cmake_minimum_required(VERSION 3.25)
project(probe CXX)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/MeshpackKokkos.cmake")
find_package(Kokkos REQUIRED)
meshpack_check_kokkos("${BACKEND}")
