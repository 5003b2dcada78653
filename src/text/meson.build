sources += files(
  'annotation.c',
  'annotation_json.c',
  'call_graph.c',
  'messages.c',
  'progress_bar.c',
  'report.c',
)
