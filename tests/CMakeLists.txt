# Open MPI's permissions to run as root and with more ranks than cores; other MPIs ignore them.
set(test_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
  OMP_PROC_BIND=false OMP_WAIT_POLICY=passive KOKKOS_DISABLE_WARNINGS=1)

# The other tests hold results to the rounding of a double.
if(MESHPACK_SINGLE_PRECISION)
  if(MESHPACK_BUILD_EXAMPLES)
    add_subdirectory(regression)
  endif()
  add_subdirectory(checked)
  return()
endif()

find_package(GTest REQUIRED)
add_library(test_support STATIC support/main.cpp support/long_kernel.cpp support/tools_counter.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC meshpack::meshpack GTest::gmock GTest::gtest)
meshpack_set_warnings(test_support)

if(Kokkos_ENABLE_CUDA)
  find_program(MESHPACK_COMPUTE_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR})
endif()

# These are slow, so CTest leaves them out unless it is given `-C gpu-checks`. Some tests provoke
# errors of the CUDA API, such as an allocation that is too large. The launcher is needed even for
# one rank: without it, Open MPI forks a daemon that compute-sanitizer would follow.
function(meshpack_add_gpu_check tool layer ranks launcher command)
  set(name ${tool}.${layer}.np${ranks})
  add_test(NAME ${name} CONFIGURATIONS gpu-checks COMMAND ${launcher} ${MESHPACK_COMPUTE_SANITIZER}
           --tool ${tool} --error-exitcode 1 --report-api-errors no ${command})
  set_tests_properties(${name} PROPERTIES LABELS "gpu-checks;${tool}" TIMEOUT 3600
    PROCESSORS ${ranks} ENVIRONMENT "${test_environment};MESHPACK_TEST_COMPUTE_SANITIZER=${tool}")
endfunction()

# meshpack_add_unit_tests(LAYER RANKS...) builds the folder's *.cpp into a program, and runs them
# once for each count of ranks: with two threads on one rank, and one thread a rank otherwise.
function(meshpack_add_unit_tests layer)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  meshpack_unity_group(group ${layer})
  if(NOT TARGET test_${group})
    meshpack_add_program(test_${group})
    target_link_libraries(test_${group} PRIVATE test_support)
    set_target_properties(test_${group} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  endif()
  target_sources(test_${group} PRIVATE ${sources})
  set(command $<TARGET_FILE:test_${group}>)
  if(NOT group STREQUAL layer)
    list(APPEND command --layer=${layer})
  endif()
  foreach(ranks IN LISTS ARGN)
    if(MESHPACK_HAS_MPI)
      set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS})
    elseif(ranks GREATER 1)
      continue()
    endif()
    set(threads 1)
    if(ranks EQUAL 1)
      set(threads 2)
    endif()
    add_test(NAME ${layer}.np${ranks} COMMAND ${launcher} ${command})
    set_tests_properties(${layer}.np${ranks} PROPERTIES LABELS "unit;${layer}" TIMEOUT 900
      PROCESSORS ${ranks} ENVIRONMENT "${test_environment};OMP_NUM_THREADS=${threads}")
    # Two ranks reach the buffers of messages. Racecheck looks only within teams, so one will do.
    if(MESHPACK_COMPUTE_SANITIZER AND ranks LESS_EQUAL 2)
      meshpack_add_gpu_check(memcheck ${layer} ${ranks} "${launcher}" "${command}")
    endif()
    if(MESHPACK_COMPUTE_SANITIZER AND ranks EQUAL 1)
      meshpack_add_gpu_check(racecheck ${layer} ${ranks} "${launcher}" "${command}")
    endif()
  endforeach()
endfunction()

# A folder that has a CMakeLists.txt says there what it builds and runs.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_ITEM folders regression compatibility)
if(MESHPACK_BUILD_EXAMPLES)
  list(APPEND folders regression compatibility) # the first finds the Python of both
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()

# The harness itself: when one rank fails and the other waits for it, the job fails and ends.
if(MESHPACK_HAS_MPI)
  meshpack_unity_group(group comm)
  set(command ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS}
      $<TARGET_FILE:test_${group}> --gtest_filter=Harness.*)
  add_test(NAME harness.one_rank_fails COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${command}"
           -P ${CMAKE_CURRENT_SOURCE_DIR}/support/one_rank_fails.cmake)
  set_tests_properties(harness.one_rank_fails PROPERTIES LABELS unit TIMEOUT 60
    ENVIRONMENT "${test_environment};MESHPACK_TEST_HARNESS=1")
endif()
