sources += files(
  'counters.c',
  'description.c',
  'deferred.c',
  'event.c',
  'features.c',
  'header.c',
  'inflater.c',
  'recording.c',
  'sample.c',
  'scan.c',
  'side_band.c',
)
