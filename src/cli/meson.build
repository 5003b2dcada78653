sources += files(
  'annotate.c',
  'archive.c',
  'export.c',
  'info.c',
  'input.c',
  'options.c',
  'query_options.c',
  'report.c',
)
