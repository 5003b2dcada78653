sources += files(
  'frame_rules.c',
)
