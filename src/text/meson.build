sources += files(
  'annotation.c',
  'annotation_json.c',
)
