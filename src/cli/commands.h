/* The commands, one file each. `arguments` follow the command's name and end with NULL. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool run_report(char **arguments, GError **error);
bool run_annotate(char **arguments, GError **error);
bool run_info(char **arguments, GError **error);
bool run_archive(char **arguments, GError **error);
bool run_export(char **arguments, GError **error);
