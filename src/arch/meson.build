sources += files(
  'arch.c',
  'arm64_decoder.c',
  'arm64_lowering.c',
  'arm_decoder.c',
  'capstone.c',
  'mnemonics.c',
  'powerpc_decoder.c',
  'registers.c',
  'x86_decoder.c',
  'x86_lowering.c',
  'x86_mnemonic.c',
  'x86_operands.c',
)
