/* Lists of names and of numbers, as people type or save them. `label` is what messages call the list. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Names between commas, where file://PATH stands for that file's lines. A comma within brackets, as in a C++
 * template, is part of its name. The result has at least one name. */
char **name_list_parse(const char *text, const char *label, GError **error);

/* Both ends are included. */
typedef struct {
    uint64_t first, last;
} NumberRange;

/* Such as "0,4-7". Returns an array of NumberRange. */
GArray *number_list_parse(const char *text, const char *label, GError **error);

/* A new list of the numbers that are in both. */
GArray *number_list_narrow(const GArray *ranges, const NumberRange *others, size_t count);

static inline bool number_list_has(const GArray *ranges, uint64_t number)
{
    for (size_t i = 0; i < ranges->len; i++) {
        const NumberRange range = g_array_index(ranges, NumberRange, i);
        if (number >= range.first && number <= range.last)
            return true;
    }
    return false;
}

/* The same for threads and processes, which may have a part's number (see COLUMN_PID). A bare one in `ranges`
 * stands for that of every part. */
GArray *id_list_parse(const char *text, const char *label, GError **error);
GArray *id_list_narrow(const GArray *ranges, const GArray *others);

static inline bool id_list_has(const GArray *ranges, uint64_t id)
{
    return number_list_has(ranges, id) || number_list_has(ranges, (uint32_t)id);
}
