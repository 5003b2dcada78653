data = get_option('datadir')
doc = data / 'doc/hotlens'

install_data('../README.md', '../CHANGELOG.md', '../LICENSE', install_dir: doc)
install_subdir('../docs', install_dir: doc)
install_subdir('../fleet', install_dir: doc / 'examples', exclude_directories: '__pycache__')

# An exe_wrapper is no help: Meson 1.0 does not apply it to a custom target.
if meson.is_cross_build()
  message('Man pages and completions are left out: making them runs hotlens. Take them from a native build.')
  subdir_done()
endif

manual = get_option('prefix') / doc
python = [find_program('python3'), '-B']
help = custom_target(output: 'help.txt', command: [hotlens, '--help-all'], capture: true)

generated = [custom_target(
  input: help,
  output: 'man1',
  command: [python, files('man_pages.py'), '@INPUT@', '@OUTPUT@', meson.project_version(), manual],
  depend_files: 'help_text.py',
  install: true,
  install_dir: get_option('mandir'),
  install_tag: 'man',
)]

foreach shell, place : {
  'bash': ['hotlens', 'bash-completion/completions'],
  'zsh': ['_hotlens', 'zsh/site-functions'],
  'fish': ['hotlens.fish', 'fish/vendor_completions.d'],
}
  generated += custom_target(
    input: [help, shell + '.in'],
    output: place[0],
    command: [python, files('completions.py'), shell, '@INPUT@', '@OUTPUT@'],
    depend_files: 'help_text.py',
    install: true,
    install_dir: data / place[1],
  )
endforeach

# All that is installed. The default target also builds the C tests.
alias_target('product', hotlens, generated)
