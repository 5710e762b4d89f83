# Tests that drive the example programs as a user would.

function(meshpack_python_runs_tests result python)
  execute_process(COMMAND ${python} -c "${imports}" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

set(imports "import h5py, numpy, pytest")
find_program(MESHPACK_TEST_PYTHON python3 PATHS ENV PATH /usr/bin NO_DEFAULT_PATH
             VALIDATOR meshpack_python_runs_tests DOC "A Python with numpy, h5py and pytest")
set(imports "import yt.frontends.parthenon, h5py, pytest")
find_program(MESHPACK_YT_PYTHON python3 PATHS ${PROJECT_SOURCE_DIR}/external/prefix/yt/bin ENV PATH
             NO_DEFAULT_PATH VALIDATOR meshpack_python_runs_tests DOC "The same with yt 4.4")

set(launcher "")
if(MESHPACK_HAS_MPI)
  string(JOIN " " launcher
         "'${MPIEXEC_EXECUTABLE}'" ${MPIEXEC_NUMPROC_FLAG} {ranks} ${MPIEXEC_PREFLAGS})
endif()
set(environment ${test_environment} PYTHONDONTWRITEBYTECODE=1
    MESHPACK_PROGRAMS=$<TARGET_FILE_DIR:hydro> "MESHPACK_LAUNCHER=${launcher}")
if(NOT TARGET cooling) # some tests go through every example's deck
  list(APPEND environment "PYTEST_ADDOPTS=-k 'not cooling'")
endif()

function(meshpack_add_pytest name label python file)
  add_test(NAME ${name} COMMAND ${python} -m pytest -q -ra -p no:cacheprovider
           --basetemp=${CMAKE_CURRENT_BINARY_DIR}/${name} ${file})
  set_tests_properties(${name} PROPERTIES LABELS "${label}" TIMEOUT 600 ENVIRONMENT "${environment}")
endfunction()

if(NOT MESHPACK_TEST_PYTHON)
  message(WARNING "The Python tests are left out: no python3 on the PATH or in "
                  "/usr/bin can import numpy, h5py and pytest. Install those (on Debian: "
                  "python3-numpy, python3-h5py, python3-pytest), or set MESHPACK_TEST_PYTHON.")
else()
  foreach(name IN ITEMS layout links reference bench bootstrap)
    meshpack_add_pytest(${name} tools ${MESHPACK_TEST_PYTHON} ${PROJECT_SOURCE_DIR}/tests/test_${name}.py)
  endforeach()
  if(CMAKE_EXPORT_COMPILE_COMMANDS AND MESHPACK_BACKEND STREQUAL OPENMP)
    meshpack_add_pytest(recipes tools ${MESHPACK_TEST_PYTHON} ${PROJECT_SOURCE_DIR}/tests/test_recipes.py)
  endif()
  if(MESHPACK_HAS_HDF5 AND MESHPACK_SINGLE_PRECISION)
    meshpack_add_pytest(regression.single_precision regression ${MESHPACK_TEST_PYTHON}
                        ${CMAKE_CURRENT_SOURCE_DIR}/test_single_precision.py)
    return()
  elseif(MESHPACK_HAS_HDF5)
    file(GLOB files CONFIGURE_DEPENDS test_*.py)
    list(FILTER files EXCLUDE REGEX "/test_(yt|cooling|single_precision).py$")
    if(NOT TARGET heat)
      list(FILTER files EXCLUDE REGEX "/test_heat.py$")
    endif()
    foreach(file IN LISTS files)
      cmake_path(GET file STEM stem)
      string(REGEX REPLACE "^test_" "regression." name ${stem})
      set(labels regression)
      if(stem MATCHES "^test_(curved_diffusion|diffusion|fluid_walls|gravity|isothermal|radiation|self_gravity)$")
        list(APPEND labels physics) # exact solutions, to which another MPI or Kokkos adds little
      endif()
      meshpack_add_pytest(${name} "${labels}" ${MESHPACK_TEST_PYTHON} ${file})
    endforeach()
    meshpack_add_pytest(python.package python ${MESHPACK_TEST_PYTHON} ${PROJECT_SOURCE_DIR}/tests/python)
    if(TARGET cooling)
      meshpack_add_pytest(regression.cooling "regression;kernels" ${MESHPACK_TEST_PYTHON}
                          ${CMAKE_CURRENT_SOURCE_DIR}/test_cooling.py)
    endif()
  else()
    message(WARNING "The regression tests are left out: they read snapshots, which need HDF5.")
  endif()
endif()

meshpack_add_pytest(viewers.yt viewers ${MESHPACK_YT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_yt.py)
if(NOT MESHPACK_YT_PYTHON OR NOT MESHPACK_HAS_HDF5)
  message(STATUS "meshpack: the yt test is disabled; it needs HDF5, and external/bootstrap yt")
  set_tests_properties(viewers.yt PROPERTIES DISABLED ON)
endif()
