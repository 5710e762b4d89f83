meshpack_add_unit_tests(particle 1 2 3 4)
