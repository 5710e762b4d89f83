meshpack_add_unit_tests(deck 1)
