# How the project's own targets are compiled. Nothing here reaches a consumer.

function(meshpack_set_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  if(MESHPACK_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# meshpack_add_program(NAME SOURCE...) builds a tuned program into bin/.
function(meshpack_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE meshpack::meshpack)
  meshpack_set_warnings(${name})
  meshpack_tune(${name})
endfunction()
