/* The syntax of perf's configuration files, which is git's: see docs/configuration.md. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Appends to an array of ConfigEntry. A NUL follows the `size` bytes of `text`. */
bool config_parse(GArray *entries, const char *path, const char *text, size_t size, GError **error);
