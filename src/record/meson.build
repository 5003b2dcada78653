sources += files(
  'abilities.c',
  'keep.c',
  'ledger.c',
  'live.c',
  'pack.c',
  'perf_process.c',
  'perf_words.c',
  'plan.c',
  'sweeper.c',
  'tar_library.c',
  'unpack.c',
  'window.c',
)
