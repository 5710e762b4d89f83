meshpack_add_unit_tests(file 1 3)
