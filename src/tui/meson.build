sources += files(
  'calls_view.c',
  'common_keys.c',
  'dialogs.c',
  'flame_boxes.c',
  'flame_view.c',
  'info_view.c',
  'report_keys.c',
  'report_lines.c',
  'report_view.c',
  'screen.c',
  'sheet.c',
  'view.c',
)
