# Outside the checked preset, this is a user's checked file on a library without checks.
meshpack_add_program(misuse misuse.cpp)
target_compile_definitions(misuse PRIVATE MESHPACK_CHECKED)

function(meshpack_expect_failure case message)
  add_test(NAME checked.${case} COMMAND ${CMAKE_COMMAND} -Dprogram=$<TARGET_FILE:misuse>
           -Dcase=${case} "-Dmessage=${message}" -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_failure.cmake)
  set_tests_properties(checked.${case} PROPERTIES LABELS "unit;checked" TIMEOUT 60
    ENVIRONMENT "${test_environment};OMP_NUM_THREADS=2")
endfunction()

set(heat "field 'heat', variable 0")
meshpack_expect_failure(pack_index "${heat}, block 1, index (8, 2, 0): out of range")
meshpack_expect_failure(pack_inactive_axis "${heat}, block 1, index (2, 2, -1): out of range")
meshpack_expect_failure(pack_block "${heat}, block 4, index (2, 2, 0): out of range")
meshpack_expect_failure(pack_variable "'wind', variable 3, block 1, index (2, 2, 0): out of range")
meshpack_expect_failure(pack_view "${heat}, block 1, index (3, 8, 0): out of range")
meshpack_expect_failure(pack_geometry "${heat}, block -1: out of range")
meshpack_expect_failure(neighborhood_index "${heat}, block 1, index (-1, 2, 0): out of range")
meshpack_expect_failure(neighborhood_component
  "'heat', variable 1, block 1, index (2, 2, 0): out of range")
meshpack_expect_failure(interpolator_block "${heat}, block 4: out of range")
meshpack_expect_failure(block_pack_component
  "block field 'timer', component 2, block 1: out of range")

set(heat "field 'heat', component 0")
set(block_1 "block 1 (id 1), index")
set(block_4 "block 4 (id 4), index")
meshpack_expect_failure(sparse_storage
  "'dye', component 0, ${block_1} (2, 2, 0): the sparse field has no storage")
meshpack_expect_failure(neighborhood_diagonal "${heat}, ${block_1} (1, 1, 0): diagonal read")
foreach(case IN ITEMS fluxes_not_shared fluxes_overwritten)
  meshpack_expect_failure(${case} "${heat}, ${block_4} (2, 2, 0): corrected_flux without share_fluxes")
endforeach()

set(unfilled "read of a ghost that was never filled")
foreach(case IN ITEMS until_fill until_removal copied by_neighborhood)
  meshpack_expect_failure(unfilled_${case} "${heat}, ${block_1} (1, 2, 0): ${unfilled}")
endforeach()
meshpack_expect_failure(unfilled_load "${heat}, ${block_1} (2, 1, 0): ${unfilled}")
meshpack_expect_failure(unfilled_until_remesh "'work', component 0, ${block_1} (1, 2, 0): ${unfilled}")
meshpack_expect_failure(unfilled_until_the_end "${heat}, ${block_1} (0, 2, 0): ${unfilled}")
meshpack_expect_failure(unfilled_after_remesh "${heat}, block 6 (id 6), index (1, 2, 0): ${unfilled}")
meshpack_expect_failure(unfilled_after_allocation
  "'dye', component 0, ${block_1} (1, 2, 0): ${unfilled}")
meshpack_expect_failure(unfilled_face "'flow', component 1, ${block_1} (6, 2, 0): ${unfilled}")
meshpack_expect_failure(neighborhood_unfilled "${heat}, ${block_4} (1, 2, 0): ${unfilled}")
meshpack_expect_failure(interpolator_unfilled "${heat}, ${block_1} (1, 3, 0): ${unfilled}")

meshpack_expect_failure(particle_number "particles 'dust', particle 5: out of range")
meshpack_expect_failure(particle_real "particles 'dust', real column 4: out of range")
meshpack_expect_failure(particle_integer "particles 'dust', integer column 2: out of range")
meshpack_expect_failure(particle_block "particles 'dust', block 4: out of range")
meshpack_expect_failure(particle_cell "'dust', block 1, index (1, 2, 0): not an interior cell")

meshpack_expect_failure(tree_after_remesh "against the 2:1 balance")
