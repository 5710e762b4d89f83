meshpack_add_unit_tests(exec 1)
