# Outside projects that take meshpack in each of the ways that docs/building.md offers.

function(meshpack_add_package_test name)
  add_test(NAME package.${name} COMMAND ${CMAKE_COMMAND}
           -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
           -DCONFIG=$<IF:$<CONFIG:>,Release,$<CONFIG>> -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${name}
           -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} -DFLAGS=${CMAKE_CXX_FLAGS}
           ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake)
  set_tests_properties(package.${name} PROPERTIES LABELS package TIMEOUT 1200 COST 100
                       ENVIRONMENT "${test_environment}")
endfunction()

if(NOT MESHPACK_INSTALL)
  return()
endif()

set(check_vectors OFF)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND MESHPACK_BACKEND MATCHES "OPENMP|SERIAL")
  set(check_vectors $<CONFIG:Release>)
endif()
meshpack_add_package_test(installed -DCHECK_VECTORS=${check_vectors})
meshpack_add_package_test(archive)
if(MESHPACK_BUILD_EXAMPLES)
  get_directory_property(examples DIRECTORY ${PROJECT_SOURCE_DIR}/example DEFINITION examples)
  list(JOIN examples , examples)
  meshpack_add_package_test(examples -DEXAMPLES=${examples})
endif()

find_package(Git QUIET)
if(Git_FOUND)
  meshpack_add_package_test(fetched -DGIT=${GIT_EXECUTABLE} -DKOKKOS=${Kokkos_DIR})
else()
  message(WARNING "The FetchContent test is left out: it needs git.")
endif()
