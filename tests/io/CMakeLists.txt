meshpack_add_unit_tests(io 1 3)
