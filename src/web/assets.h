/* The page's files, which tools/embed.py builds into the program from the list in web/meson.build. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name; /* such as "app.js"; NULL ends the list */
    const char *text; /* a NUL follows it */
    size_t size;
} Asset;

extern const Asset web_assets[];

/* NULL if there is none. */
const Asset *asset_find(const char *name);

/* Its media type. */
const char *asset_type(const Asset *asset);
