/* The commands, one file each. `arguments` follow the command's name and end with NULL. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* An error of this domain has the exit status as its code. */
#define EXIT_STATUS_ERROR g_quark_from_static_string("exit status")

bool run_record(char **arguments, GError **error);
bool run_top(char **arguments, GError **error);
bool run_report(char **arguments, GError **error);
bool run_annotate(char **arguments, GError **error);
bool run_diff(char **arguments, GError **error);
bool run_web(char **arguments, GError **error);
bool run_info(char **arguments, GError **error);
bool run_archive(char **arguments, GError **error);
bool run_script(char **arguments, GError **error);
bool run_export(char **arguments, GError **error);
