/* A list of functions or types, from which one is opened. It stays beneath what it opens. */
#pragma once

#include "tui/view.h"

typedef struct {
    double percent;
    const char *object;
    const char *name; /* it may be mangled */
    size_t index;     /* for `Chooser.open` */
} Choice;

typedef struct {
    const char *title, *cost_title, *name_title;
    GArray *choices; /* of Choice, hottest first */
    bool (*open)(Tui *tui, void *context, size_t index, GError **error);
    void *context; /* it keeps the choices' texts alive */
    GDestroyNotify free_context;
} Chooser;

/* Takes the choices and the context over. An only choice is opened at once, and may fail. */
bool chooser_open(Tui *tui, Chooser chooser, GError **error);
