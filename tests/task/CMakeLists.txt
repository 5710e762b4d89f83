meshpack_add_unit_tests(task 1 2 3)

meshpack_unity_group(group task)
add_test(NAME task.bound COMMAND test_${group} --gtest_filter=Binding.*)
set_tests_properties(task.bound PROPERTIES LABELS "unit;task" TIMEOUT 60
  ENVIRONMENT "${test_environment};OMP_PROC_BIND=spread;OMP_PLACES=threads")
