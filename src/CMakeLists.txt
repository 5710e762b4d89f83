add_library(meshpack)
add_library(meshpack::meshpack ALIAS meshpack)

set_target_properties(meshpack PROPERTIES VERSION ${PROJECT_VERSION}) # each version has its own ABI

# Parsing Kokkos dominates compile time, so a unity build compiles whole layers at once.
set_target_properties(meshpack PROPERTIES UNITY_BUILD_MODE GROUP)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} meshpack/*.cpp)
list(REMOVE_ITEM sources meshpack/deck/text.cpp)
list(FILTER sources EXCLUDE REGEX "^meshpack/fluid/")
target_sources(meshpack PRIVATE ${sources} $<TARGET_OBJECTS:meshpack_text>)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^meshpack/([^/]+)/.*" "\\1" layer ${source})
  meshpack_unity_group(group ${layer})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

# This file must not see the other dependencies' folders, where conda keeps the iconv.h of a library
# that is not linked.
add_library(meshpack_text OBJECT meshpack/deck/text.cpp)
set_target_properties(meshpack_text PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
target_include_directories(meshpack_text PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(meshpack_text PRIVATE cxx_std_20)
target_link_libraries(meshpack_text PRIVATE Iconv::Iconv)
meshpack_set_warnings(meshpack_text)

# These round as a tuned program's kernels do.
if(MESHPACK_BACKEND MATCHES "CUDA|HIP" OR Kokkos_DEVICES MATCHES "CUDA|HIP")
  set_source_files_properties(meshpack/solver/scalar_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS "$<IF:$<BOOL:$<TARGET_PROPERTY:meshpack,MESHPACK_USES_NVCC>>,--fmad=false,-ffp-contract=off>")
endif()

configure_file(meshpack/core/config.hpp.in meshpack/core/config.hpp)
target_include_directories(meshpack PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(meshpack PUBLIC cxx_std_20)
meshpack_set_warnings(meshpack)

target_link_libraries(meshpack PUBLIC Kokkos::kokkos Threads::Threads PRIVATE fmt::fmt ZLIB::ZLIB Iconv::Iconv)
if(MESHPACK_HAS_MPI)
  target_link_libraries(meshpack PUBLIC MPI::MPI_CXX)
endif()
if(MESHPACK_HAS_HDF5)
  target_link_libraries(meshpack PRIVATE HDF5::HDF5)
endif()

# By default icpx reorders sums and assumes that there is no NaN, here and in our templates.
target_compile_options(meshpack PUBLIC $<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise>)
# Our loops' pragmas are hints, and Clang warns of each body that it cannot vectorise, a user's too.
target_compile_options(meshpack PUBLIC $<$<COMPILE_LANG_AND_ID:CXX,Clang,IntelLLVM>:-Wno-pass-failed>)

# An installed Kokkos sets the first, and one that a parent project builds the second.
if(Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA OR KOKKOS_CXX_COMPILER_ID STREQUAL NVIDIA)
  set_target_properties(meshpack PROPERTIES MESHPACK_USES_NVCC ON EXPORT_PROPERTIES MESHPACK_USES_NVCC)
  if(fmt_VERSION VERSION_LESS 10) # its C++20 code needs the constexpr that it denies nvcc
    set(fmt_definitions FMT_USE_CONSTEXPR=1)
    target_compile_definitions(meshpack PRIVATE ${fmt_definitions})
  endif()
endif()

add_subdirectory(meshpack/fluid)
