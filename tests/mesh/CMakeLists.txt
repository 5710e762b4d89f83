meshpack_add_unit_tests(mesh 1 3)
