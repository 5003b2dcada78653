#include "export/text_table.h"

TextTable text_table_new(void)
{
    return (TextTable){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal)};
}

void text_table_clear(TextTable *table)
{
    g_hash_table_unref(table->numbers);
    g_ptr_array_unref(table->list);
}

uint32_t text_table_add(TextTable *table, const char *text)
{
    void *number = NULL;
    if (!g_hash_table_lookup_extended(table->numbers, text, NULL, &number)) {
        number = GUINT_TO_POINTER(table->list->len);
        char *copy = g_strdup(text);
        g_ptr_array_add(table->list, copy);
        g_hash_table_insert(table->numbers, copy, number);
    }
    return GPOINTER_TO_UINT(number);
}
