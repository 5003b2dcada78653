sources += files(
  'call_map.c',
  'cold_parts.c',
  'disassembly.c',
  'linkage.c',
  'objdump.c',
  'pointers.c',
  'skipped_caller.c',
  'stretches.c',
)
