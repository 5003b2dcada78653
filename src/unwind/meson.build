sources += files(
  'expression.c',
  'unwind.c',
)
