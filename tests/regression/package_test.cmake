# Installs the build, then builds and runs a copy of example/advection against that alone.
# Takes BUILD, CONFIG, EXAMPLE, SCRATCH, GENERATOR, COMPILER and FLAGS.

function(step)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${SCRATCH} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${SCRATCH})
file(COPY ${EXAMPLE}/ DESTINATION ${SCRATCH}/source)
step(${CMAKE_COMMAND} --install ${BUILD} --config=${CONFIG} --prefix ${SCRATCH}/installed)
file(RENAME ${SCRATCH}/installed ${SCRATCH}/prefix) # an installation can be moved

step(${CMAKE_COMMAND} -S source -B build -G ${GENERATOR} -DCMAKE_BUILD_TYPE=${CONFIG}
     -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=${FLAGS}
     -DCMAKE_PREFIX_PATH=${SCRATCH}/prefix)
step(${CMAKE_COMMAND} --build build --config=${CONFIG})

find_program(advection advection PATHS ${SCRATCH}/build PATH_SUFFIXES ${CONFIG} NO_DEFAULT_PATH
             REQUIRED)
step(${advection} -i source/advection.in -d results parthenon/time/nlim=10 parthenon/output0/dt=-1)
if(NOT EXISTS ${SCRATCH}/results/advection.out1.hst)
  message(FATAL_ERROR "advection wrote no history")
endif()
