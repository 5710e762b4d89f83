# Each of EXAMPLES, copied as example/README.md says, configures against an installation and finds
# all that it includes. Compiling them would only repeat the main build.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

step(${CMAKE_COMMAND} --install ${BUILD} --config=${CONFIG} --prefix ${SCRATCH}/installed)

string(REPLACE , ";" EXAMPLES ${EXAMPLES})
foreach(example IN LISTS EXAMPLES)
  file(REMOVE_RECURSE ${SCRATCH}/source ${SCRATCH}/build)
  file(COPY ${SOURCE}/example/${example} DESTINATION ${SCRATCH}/source)
  if(example MATCHES "^(mhd|cooling)$")
    file(COPY ${SOURCE}/example/hydro DESTINATION ${SCRATCH}/source)
  endif()
  configure_outside(source/${example} -DCMAKE_PREFIX_PATH=${SCRATCH}/installed)

  file(READ ${SCRATCH}/build/compile_commands.json commands)
  string(JSON count LENGTH "${commands}")
  math(EXPR last "${count} - 1")
  foreach(n RANGE ${last})
    string(JSON command GET "${commands}" ${n} command)
    string(REGEX REPLACE " -o [^ ]+ -c " " -M " command "${command}")
    separate_arguments(command NATIVE_COMMAND "${command}")
    step(${command})
    expect("${output}" "installed/[^ ]*/meshpack/core/config.hpp")
  endforeach()
endforeach()
