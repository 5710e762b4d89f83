meshpack_add_program(streams main.cpp)

if(MESHPACK_BUILD_TESTS)
  add_test(NAME example.streams COMMAND streams)
  set_tests_properties(example.streams PROPERTIES LABELS example ENVIRONMENT OMP_PROC_BIND=false)
endif()
