sources += files(
  'annotate.c',
  'export.c',
  'input.c',
  'options.c',
  'report.c',
)
