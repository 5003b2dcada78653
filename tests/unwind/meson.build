unit_tests += files(
  'test_expression.c',
  'test_frame_rules.c',
  'test_unwind.c',
)
