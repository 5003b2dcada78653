/* The nearest valid names to a misspelt one. */
#pragma once

#include <glib.h>

enum { MAX_SUGGESTIONS = 3 };

typedef struct {
    const char *wanted;
    char *names[MAX_SUGGESTIONS];
    size_t distances[MAX_SUGGESTIONS];
} Suggestions;

/* Start with `g_auto(Suggestions) near = {.wanted = name}` and offer every valid name, in any order. */
void suggestions_offer(Suggestions *suggestions, const char *name);

/* Returns "; did you mean a, b or c?" with `prefix` before each name, or "" if none is near. */
char *suggestions_text(const Suggestions *suggestions, const char *prefix);

void suggestions_clear(Suggestions *suggestions);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Suggestions, suggestions_clear)
