sources += files(
  'fold.c',
  'load.c',
  'locator.c',
  'merge.c',
  'naming.c',
  'stack.c',
)
