unit_tests += files(
  'test_demangle.c',
  'test_jit_map.c',
  'test_store.c',
  'test_symbol_table.c',
)

# test_sources.py asks it for chains. As a test of its own it asks for none, which gets it built with the rest.
unit_tests += files('print_chains.c')

# The same for test_variables.py.
unit_tests += files('print_variables.c')
