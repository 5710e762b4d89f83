meshpack_add_unit_tests(solver 1 2 3 4)
