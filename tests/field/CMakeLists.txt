meshpack_add_unit_tests(field 1 2 3 4)
