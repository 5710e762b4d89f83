meshpack_add_unit_tests(driver 1 2)
