# Holds today's library to what freeze.py has recorded of each release.

if(NOT MESHPACK_TEST_PYTHON)
  return()
endif()
set(environment ${test_environment} PYTHONDONTWRITEBYTECODE=1)
meshpack_add_pytest(compatibility.surface compatibility ${MESHPACK_TEST_PYTHON}
                    ${CMAKE_CURRENT_SOURCE_DIR}/test_surface.py)
if(NOT MESHPACK_HAS_HDF5)
  return()
endif()

# The copies of a release's examples take long to compile, so one preset builds each: `openmp`, or
# `serial` for the one that needs Kokkos Kernels. Linters and warnings leave them alone.
set(copies "")
file(GLOB folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */example/*)
foreach(folder IN LISTS folders)
  string(REGEX MATCH "^(.*)/example/(.*)$" folder ${folder})
  set(release ${CMAKE_MATCH_1})
  set(example ${CMAKE_MATCH_2})
  set(backend OPENMP)
  set(library meshpack::meshpack)
  if(example STREQUAL cooling)
    set(backend SERIAL)
    set(library meshpack::kernels)
  endif()
  if(NOT MESHPACK_BACKEND STREQUAL backend OR NOT MESHPACK_INSTALL OR NOT TARGET ${example})
    continue()
  endif()

  set(target ${example}_${release})
  file(GLOB sources ${folder}/*.cpp)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE ${library})
  meshpack_tune(${target})
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${example} EXPORT_COMPILE_COMMANDS OFF
                        RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:hydro>/${release})
  add_dependencies(examples ${target})
  string(APPEND copies " ${release}/${example}")
endforeach()

list(APPEND environment MESHPACK_PROGRAMS=$<TARGET_FILE_DIR:hydro> "MESHPACK_COPIES=${copies}")
meshpack_add_pytest(compatibility.programs compatibility ${MESHPACK_TEST_PYTHON}
                    ${CMAKE_CURRENT_SOURCE_DIR}/test_programs.py)
