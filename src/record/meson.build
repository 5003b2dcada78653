sources += files(
  'pack.c',
  'sweeper.c',
  'tar_library.c',
  'unpack.c',
)
