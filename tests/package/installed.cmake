# example/advection builds against an installation that was moved, and with CHECK_VECTORS, its one
# call of meshpack_tune makes g++ vectorise the fused kernel.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

step(${CMAKE_COMMAND} --install ${BUILD} --config=${CONFIG} --prefix ${SCRATCH}/installed)
file(RENAME ${SCRATCH}/installed ${SCRATCH}/moved)

if(CHECK_VECTORS)
  string(APPEND FLAGS " -fopt-info-vec-optimized")
endif()
build_outside(example/advection -DCMAKE_BUILD_TYPE=${CONFIG} -DCMAKE_PREFIX_PATH=${SCRATCH}/moved)
if(CHECK_VECTORS)
  expect("${output}" "moved/[^\n]*/host_march.hpp[^\n]*loop vectorized")
endif()

step(build/advection -i source/advection.in parthenon/time/nlim=10 parthenon/output0/dt=-1)
expect("${output}" "cycle=10 .*zone-cycles/wallsecond")
