meshpack_add_unit_tests(algorithm 1)
