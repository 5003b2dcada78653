sources += files(
  'blocks.c',
  'branch_history.c',
  'chain_end.c',
  'fold.c',
  'load.c',
  'locator.c',
  'merge.c',
  'naming.c',
  'payloads.c',
  'repair.c',
  'stack.c',
  'time_order.c',
)
