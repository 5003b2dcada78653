sources += files(
  'address_space.c',
  'machine.c',
  'objects.c',
)
