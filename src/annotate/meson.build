sources += files(
  'annotation.c',
  'arrows.c',
  'branches.c',
  'choice.c',
  'column_choice.c',
  'columns.c',
  'costs.c',
  'listing.c',
  'sites.c',
  'subject.c',
  'tally.c',
)
