sources += files(
  'call_map.c',
  'cold_parts.c',
  'disassembly.c',
  'linkage.c',
  'skipped_caller.c',
)
