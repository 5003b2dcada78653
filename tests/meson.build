# Each folder lists its C tests in `unit_tests`; they are built only where cmocka is installed.
unit_tests = []
foreach folder : ['base', 'arch', 'binary', 'code', 'unwind', 'record', 'profile']
  subdir(folder)
endforeach

cmocka = dependency('cmocka', required: false, disabler: true)
fs = import('fs')
foreach file : unit_tests
  test(fs.stem(file), executable(fs.stem(file), file, dependencies: [core, cmocka], build_by_default: false))
endforeach
