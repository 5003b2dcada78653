unit_tests += files('test_time_order.c')
