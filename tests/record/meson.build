unit_tests += files('test_window.c')
