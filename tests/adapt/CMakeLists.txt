meshpack_add_unit_tests(adapt 1 2 3 4)
