sources += custom_target(
  input: assets,
  output: 'embedded.c',
  command: [find_program('python3'), files('../../tools/embed.py'), '@OUTPUT@', '@INPUT@'],
)

sources += files(
  'annotate.c',
  'annotation_rows.c',
  'assets.c',
  'calls.c',
  'chart.c',
  'flame.c',
  'html_export.c',
  'http_library.c',
  'keeper.c',
  'listener.c',
  'report.c',
  'report_lines.c',
  'request.c',
  'routes.c',
  'server.c',
  'session.c',
  'summary.c',
  'timeline.c',
  'tree.c',
  'types.c',
  'values.c',
)
