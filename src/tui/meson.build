sources += files(
  'common_keys.c',
  'dialogs.c',
  'report_keys.c',
  'report_lines.c',
  'report_view.c',
  'screen.c',
  'sheet.c',
  'view.c',
)
