unit_tests += files(
  'test_demangle.c',
  'test_jit_map.c',
  'test_store.c',
  'test_symbol_table.c',
)
