if(TARGET meshpack::kernels)
  meshpack_add_unit_tests(kernels 1 3)
  target_link_libraries(test_kernels PRIVATE meshpack::kernels)
endif()
