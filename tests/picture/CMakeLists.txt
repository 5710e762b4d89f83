meshpack_add_unit_tests(picture 1 3)
