sources += custom_target(
  input: assets,
  output: 'embedded.c',
  command: [find_program('python3'), files('../../tools/embed.py'), '@OUTPUT@', '@INPUT@'],
)

sources += files(
  'annotate.c',
  'annotation_rows.c',
  'assets.c',
  'chart.c',
  'flame.c',
  'http_library.c',
  'listener.c',
  'request.c',
  'routes.c',
  'server.c',
  'session.c',
  'summary.c',
  'tree.c',
  'timeline.c',
  'values.c',
)
