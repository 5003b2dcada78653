sources += files(
  'csv.c',
  'error.c',
  'interner.c',
  'json.c',
  'mapped_file.c',
  'memory.c',
  'output.c',
  'parallel.c',
  'sort.c',
  'suggest.c',
  'text.c',
  'text_pool.c',
)
