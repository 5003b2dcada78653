sources += files(
  'arch.c',
  'registers.c',
  'x86_decoder.c',
  'x86_mnemonic.c',
  'x86_operands.c',
)
