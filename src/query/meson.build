sources += files(
  'call_graph.c',
  'chains.c',
  'frames.c',
  'grouping.c',
  'keys.c',
  'table.c',
  'texts.c',
  'trust.c',
  'trust_causes.c',
  'values.c',
)
