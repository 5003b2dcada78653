sources = []
foreach folder : [
  'base', 'perfdata', 'arch', 'binary', 'code', 'process', 'unwind', 'record', 'profile', 'query',
  'annotate', 'export', 'text', 'tui', 'web', 'cli',
]
  subdir(folder)
endforeach

core = declare_dependency(
  link_with: static_library('core', sources, dependencies: libraries),
  include_directories: '.',
  dependencies: libraries,
)
