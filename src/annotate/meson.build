sources += files(
  'annotation.c',
  'choice.c',
  'costs.c',
  'tally.c',
)
