meshpack_add_unit_tests(task 1 2)
