sources += files(
  'arch.c',
  'arm64_decoder.c',
  'arm_decoder.c',
  'capstone.c',
  'mnemonics.c',
  'powerpc_decoder.c',
  'registers.c',
  'x86_decoder.c',
  'x86_mnemonic.c',
  'x86_operands.c',
)
