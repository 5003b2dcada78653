sources += files(
  'arch.c',
  'registers.c',
)
