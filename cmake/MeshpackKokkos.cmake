# Stops unless the Kokkos that was found is one that meshpack supports and, if `backend` is not
# empty, runs on that backend by default.
function(meshpack_check_kokkos backend)
  if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 4.5)
    message(FATAL_ERROR "meshpack needs Kokkos 4.5 or later, and ${Kokkos_DIR} is ${Kokkos_VERSION}")
  endif()
  set(default SERIAL)
  foreach(device IN ITEMS THREADS OPENMP SYCL HIP CUDA) # in rising order of precedence
    if(device IN_LIST Kokkos_DEVICES)
      set(default ${device})
    endif()
  endforeach()
  if(backend AND NOT backend STREQUAL default)
    message(FATAL_ERROR "This preset is for ${backend}, but the Kokkos in ${Kokkos_DIR} runs on "
                        "${default}. Run external/bootstrap, or point Kokkos_ROOT at another.")
  endif()
endfunction()
