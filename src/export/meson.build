sources += custom_target(
  input: svg_assets,
  output: 'svg_assets.c',
  command: [find_program('python3'), files('../../tools/embed.py'), '--text', '@OUTPUT@', '@INPUT@'],
)

sources += custom_target(
  input: 'pprof.proto',
  output: ['pprof.pb-c.c', 'pprof.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
)

sources += files(
  'callgrind.c',
  'call_costs.c',
  'firefox.c',
  'firefox_tables.c',
  'folded.c',
  'pprof.c',
  'pprof_mappings.c',
  'samples.c',
  'sites.c',
  'site_tree.c',
  'svg.c',
  'text_table.c',
)
