#include "base/suggest.h"

#include <string.h>

enum { LONGEST_COMPARED = 128 };

/* Insertions, deletions, replacements and swaps of neighbours, whatever the letter case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            const size_t replace = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + replace);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

/* Returns G_MAXSIZE for a name that is not near. One that only contains `wanted` ranks after all typos. */
static size_t distance_to(const char *wanted, const char *name)
{
    const size_t wanted_length = strlen(wanted), length = strlen(name);
    /* A name without its namespace or package. */
    if (length > wanted_length && strchr(":.", name[length - wanted_length - 1]) &&
        g_str_has_suffix(name, wanted))
        return 0;
    const size_t longer = MAX(length, wanted_length), allowed = 1 + MIN(wanted_length / 4, 3);
    if (longer <= LONGEST_COMPARED && longer - MIN(length, wanted_length) <= allowed) {
        const size_t distance = edit_distance(wanted, wanted_length, name, length);
        if (distance <= allowed)
            return distance;
    }
    return wanted_length >= 3 && strcasestr(name, wanted) ? LONGEST_COMPARED + length : G_MAXSIZE;
}

void suggestions_offer(Suggestions *suggestions, const char *name)
{
    const size_t distance = distance_to(suggestions->wanted, name);
    if (distance == G_MAXSIZE)
        return;
    size_t at = 0;
    for (; at < MAX_SUGGESTIONS && suggestions->names[at]; at++) {
        const int order = strcmp(name, suggestions->names[at]);
        if (order == 0)
            return;
        if (distance < suggestions->distances[at] || (distance == suggestions->distances[at] && order < 0))
            break;
    }
    if (at == MAX_SUGGESTIONS)
        return;
    g_free(suggestions->names[MAX_SUGGESTIONS - 1]);
    for (size_t i = MAX_SUGGESTIONS - 1; i > at; i--) {
        suggestions->names[i] = suggestions->names[i - 1];
        suggestions->distances[i] = suggestions->distances[i - 1];
    }
    suggestions->names[at] = g_strdup(name);
    suggestions->distances[at] = distance;
}

char *suggestions_text(const Suggestions *suggestions, const char *prefix)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < MAX_SUGGESTIONS && suggestions->names[i]; i++) {
        const gboolean last = i + 1 == MAX_SUGGESTIONS || !suggestions->names[i + 1];
        const char *joint = last ? " or " : ", ";
        g_string_append_printf(text, "%s%s%s%s", i ? joint : "; did you mean ", prefix, suggestions->names[i],
                               last ? "?" : "");
    }
    return g_string_free(text, FALSE);
}

void suggestions_clear(Suggestions *suggestions)
{
    for (size_t i = 0; i < MAX_SUGGESTIONS; i++)
        g_clear_pointer(&suggestions->names[i], g_free);
}
