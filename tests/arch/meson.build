unit_tests += files(
  'test_x86_decoder.c',
)
