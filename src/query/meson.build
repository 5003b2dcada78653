sources += files(
  'call_graph.c',
  'chains.c',
  'grouping.c',
  'keys.c',
  'table.c',
  'texts.c',
  'values.c',
)
