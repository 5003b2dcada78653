sources += files(
  'counters.c',
  'deferred.c',
  'description.c',
  'event.c',
  'features.c',
  'header.c',
  'inflater.c',
  'recording.c',
  'sample.c',
  'scan.c',
  'side_band.c',
  'topology.c',
)
