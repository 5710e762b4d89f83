meshpack_add_unit_tests(exec 1)
meshpack_unity_group(group exec)
target_link_libraries(test_${group} PRIVATE ${MESHPACK_BLAS_TARGET})
