sources += files(
  'call_map.c',
  'disassembly.c',
  'linkage.c',
  'skipped_caller.c',
)
