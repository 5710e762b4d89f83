meshpack_add_unit_tests(analysis 1 2 3 4)
