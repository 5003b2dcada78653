unit_tests += files(
  'test_expression.c',
  'test_frame_rules.c',
  'test_unwind.c',
)

# test_stack_dumps.py compiles it in many ways. This tells the linter how.
executable('stepped', 'stepped.c', build_by_default: false)
