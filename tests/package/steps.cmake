# What the scripts of this folder share. They take SOURCE, BUILD, CONFIG, SCRATCH, GENERATOR,
# COMPILER and FLAGS.

file(REMOVE_RECURSE ${SCRATCH})
file(MAKE_DIRECTORY ${SCRATCH})

# Runs a command in the scratch folder, and leaves what it printed in `output`.
function(step)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${SCRATCH} RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN}\nended with ${status}:\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

# Configures a project of the scratch folder into build/, with more arguments for CMake.
function(configure_outside folder)
  step(${CMAKE_COMMAND} -S ${folder} -B build -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER}
       -DCMAKE_CXX_FLAGS=${FLAGS} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
       "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$<1:${SCRATCH}/build>" ${ARGN})
endfunction()

# Builds a copy of a project, from source/ into build/, with more arguments for CMake.
function(build_outside project)
  file(COPY ${SOURCE}/${project}/ DESTINATION ${SCRATCH}/source)
  configure_outside(source ${ARGN})
  step(${CMAKE_COMMAND} --build build --config=${CONFIG})
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect text pattern)
  if(NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "found no '${pattern}' in:\n${text}")
  endif()
endfunction()

function(expect_no_architecture_flag)
  file(READ ${SCRATCH}/build/compile_commands.json commands)
  string(REGEX REPLACE "[^\n]*meshpack_fluid.dir[^\n]*" "" commands "${commands}") # which is tuned
  if(commands MATCHES "-march=|-fno-math-errno")
    message(FATAL_ERROR "linking meshpack alone added ${CMAKE_MATCH_0}")
  endif()
endfunction()
