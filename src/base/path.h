/* Paths as texts, without a look at any file. */
#pragma once

#include <string.h>

/* What follows the last slash. Unlike g_path_get_basename it makes no copy, and musl lacks GNU's basename. */
static inline const char *path_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
