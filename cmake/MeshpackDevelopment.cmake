# How the project's own targets are compiled. Nothing here reaches a consumer.

function(meshpack_set_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  if(MESHPACK_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# Sets `result` to the unity file that a layer, or its tests, go in. A file for each layer is quick
# to rebuild. Two in all are quicker from cold on two cores, as the layers share Kokkos's headers
# and most of the templates that they instantiate.
function(meshpack_unity_group result layer)
  if(NOT MESHPACK_JOIN_LAYERS OR layer MATCHES "^(kernels|fluid)$") # those tests link another library
    set(${result} ${layer} PARENT_SCOPE)
  elseif(layer MATCHES "^(adapt|deck|driver|file|picture|solver|stiff)$")
    set(${result} upper PARENT_SCOPE)
  else()
    set(${result} lower PARENT_SCOPE)
  endif()
endfunction()

# meshpack_add_program(NAME SOURCE...) builds a tuned program into bin/.
function(meshpack_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE meshpack::meshpack)
  meshpack_set_warnings(${name})
  meshpack_tune(${name})
endfunction()
