unit_tests += files(
  'test_cursor.c',
  'test_files.c',
  'test_parallel.c',
  'test_tables.c',
  'test_text.c',
)
