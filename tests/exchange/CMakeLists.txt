meshpack_add_unit_tests(exchange 1 2 3 4)
