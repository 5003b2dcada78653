# One program holds every target. `./dev fuzz` gives it libFuzzer; in any other build with the address
# sanitizer it replays the files that it is given.
if get_option('b_sanitize').contains('address')
  has_engine = get_option('c_args').contains('-fsanitize=fuzzer-no-link')
  executable('targets', 'targets.c', 'stage.c', 'guarded_maps.c', has_engine ? [] : 'replay.c',
    dependencies: core,
    link_args: ['-Wl,--wrap=mmap64,--wrap=munmap', has_engine ? '-fsanitize=fuzzer' : []],
    build_by_default: false,
  )
endif

# stages.py compiles it in many ways. This tells the linter how.
static_library('program', 'program.c', build_by_default: false)
