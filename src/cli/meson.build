sources += files(
  'annotate.c',
  'archive.c',
  'export.c',
  'info.c',
  'input.c',
  'options.c',
  'report.c',
)
