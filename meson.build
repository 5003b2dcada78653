project('hotlens', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release', 'debug=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-DHOTLENS_VERSION="@0@"'.format(meson.project_version()),
  '-Wno-unused-parameter', '-Wshadow', '-Wvla', '-Wformat=2', '-Wstrict-prototypes', '-Wmissing-prototypes',
  language: 'c',
)

libraries = [
  dependency('threads'),
  dependency('glib-2.0', include_type: 'system'),
  dependency('ncursesw', include_type: 'system'),
  dependency('libelf'),
  dependency('libdw'),
  dependency('libdeflate'),
  dependency('libprotobuf-c', static: true), # or every start would pay for loading it
  dependency('libzstd'),
  dependency('liblzma'),
  dependency('zlib'),
  dependency('dl'),
  dependency('libtraceevent', include_type: 'system'),
  dependency('libarchive').partial_dependency(compile_args: true), # see src/record/tar_library.h
  dependency('libmicrohttpd').partial_dependency(compile_args: true), # see src/web/http_library.h
  dependency('capstone', include_type: 'system').partial_dependency(compile_args: true, includes: true),
  dependency('libdebuginfod').partial_dependency(), # see src/binary/servers.c
  cc.find_library('iberty'),
  cc.find_library('m'),
  cc.find_library('Zydis'),
]

subdir('web')
subdir('src')
subdir('tests')
subdir('fuzz')

# musl gives a thread 128 KiB of stack unless the program asks for more. This is what glibc gives.
thread_stack = '-Wl,-z,stack-size=@0@'.format(8 * 1024 * 1024)
hotlens = executable('hotlens', 'src/cli/main.c', dependencies: core, link_args: thread_stack, install: true)

subdir('packaging')
