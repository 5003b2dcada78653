sources += files(
  'address_space.c',
  'jit_code.c',
  'machine.c',
  'objects.c',
  'origin.c',
  'tasks.c',
)
