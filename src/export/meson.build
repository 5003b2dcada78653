sources += files(
  'folded.c',
  'samples.c',
)
