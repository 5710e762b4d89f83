meshpack_add_unit_tests(fluid 1 3)
target_link_libraries(test_fluid PRIVATE meshpack::fluid)
if(CMAKE_BUILD_TYPE STREQUAL Release AND MESHPACK_BACKEND MATCHES "OPENMP|SERIAL")
  target_compile_options(test_fluid PRIVATE -O0) # its own laws would take a minute to optimise
endif()
