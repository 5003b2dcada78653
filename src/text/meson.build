sources += files(
  'annotation.c',
  'annotation_json.c',
  'call_graph.c',
  'contents.c',
  'grid.c',
  'info.c',
  'info_json.c',
  'messages.c',
  'progress_bar.c',
  'report.c',
  'report_csv.c',
  'report_json.c',
)
