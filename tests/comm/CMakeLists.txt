meshpack_add_unit_tests(comm 1 2 3 4)
