/* Distinct texts, numbered in order of first sight, for formats that list each once and refer to it. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    GPtrArray *list;
    GHashTable *numbers;
} TextTable;

TextTable text_table_new(void);
void text_table_clear(TextTable *table);

/* Gives the text's index in `list`, which keeps a copy. */
uint32_t text_table_add(TextTable *table, const char *text);
