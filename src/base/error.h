/* Errors are GError values: one line that names the cause and the way out. Only a view prints them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define HOTLENS_ERROR g_quark_from_static_string("hotlens")

/* The codes are also the exit statuses. */
enum { ERROR_NO_RESULT = 1, ERROR_USAGE = 2 };

void set_error(GError **error, int code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Both set `error` and yield false, so that a failing function ends in `return fail(...)`. */
#define fail(error, ...) (set_error(error, ERROR_NO_RESULT, __VA_ARGS__), failed())
#define fail_usage(error, ...) (set_error(error, ERROR_USAGE, __VA_ARGS__), failed())

static inline bool failed(void)
{
    return false;
}
