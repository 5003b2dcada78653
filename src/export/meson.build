sources += files(
  'firefox.c',
  'firefox_tables.c',
  'folded.c',
  'samples.c',
)
