sources += files(
  'disassembly.c',
)
