meshpack_add_unit_tests(elliptic 1 2 3)
