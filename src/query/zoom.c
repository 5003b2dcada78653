#include "query/zoom.h"

static void zoom_clear(void *zoom)
{
    g_free(((Zoom *)zoom)->text);
}

GArray *zooms_new(void)
{
    GArray *zooms = g_array_new(FALSE, FALSE, sizeof(Zoom));
    g_array_set_clear_func(zooms, zoom_clear);
    return zooms;
}

void zooms_push(GArray *zooms, ZoomKind kind, const char *text, uint32_t number)
{
    g_array_append_vals(zooms, &(Zoom){kind, g_strdup(text), number}, 1);
}

GArray *zooms_copy(const GArray *zooms)
{
    GArray *copy = zooms_new();
    for (size_t i = 0; zooms && i < zooms->len; i++) {
        const Zoom *zoom = &g_array_index(zooms, Zoom, i);
        zooms_push(copy, zoom->kind, zoom->text, zoom->number);
    }
    return copy;
}

/* For each kind that is asked for, the keys that determine it, narrowest first. */
static const struct {
    const char *key;
    ZoomKind asked, given;
} determiners[] = {
    {"tid", ZOOM_THREAD, ZOOM_THREAD},        {"pid", ZOOM_THREAD, ZOOM_THREAD},
    {"tgid", ZOOM_THREAD, ZOOM_PROCESS},      {"comm", ZOOM_THREAD, ZOOM_COMMAND},
    {"socket", ZOOM_SOCKET, ZOOM_SOCKET},     {"dso", ZOOM_OBJECT, ZOOM_OBJECT},
    {"symbol", ZOOM_FUNCTION, ZOOM_FUNCTION},
};

bool zoom_of_row(const Table *table, const TableRow *row, ZoomKind kind, Zoom *zoom)
{
    *zoom = (Zoom){.kind = kind};
    for (size_t i = 0; i < G_N_ELEMENTS(determiners); i++) {
        for (size_t j = 0; determiners[i].asked == kind && j < table->columns->len; j++) {
            const ReportColumn *column = &g_array_index(table->columns, ReportColumn, j);
            if (!column->key || column->level > row->level ||
                !g_str_equal(column->key->name, determiners[i].key))
                continue;
            const KeyValue value = value_set_get(&table->report->rows->values[column->index],
                                                 table_value(table, row, column->index));
            *zoom = (Zoom){determiners[i].given, (char *)value.text, (uint32_t)value.number};
            return kind == ZOOM_FUNCTION ? value.text != NULL
                                         : kind != ZOOM_SOCKET || zoom->number != UINT32_MAX;
        }
    }
    return false;
}

void zoom_append_label(GString *to, const Zoom *zoom, NameStyle names)
{
    static const char *const words[] = {
        [ZOOM_COMMAND] = "command ",   [ZOOM_THREAD] = "thread ",        [ZOOM_PROCESS] = "process ",
        [ZOOM_SOCKET] = "socket ",     [ZOOM_OBJECT] = "shared object ", [ZOOM_KERNEL] = "the kernel",
        [ZOOM_FUNCTION] = "function ", [ZOOM_NAME_PART] = "names with ",
    };
    g_string_append(to, words[zoom->kind]);
    if (zoom->kind == ZOOM_THREAD || zoom->kind == ZOOM_PROCESS || zoom->kind == ZOOM_SOCKET)
        g_string_append_printf(to, zoom->text ? "%d (%s)" : "%d", (int)zoom->number, zoom->text);
    else if (zoom->text)
        demangle_append(to, zoom->text, names);
}

void zooms_append_trail(GString *to, const GArray *zooms, NameStyle names)
{
    for (size_t i = 0; i < zooms->len; i++)
        zoom_append_label(g_string_append(to, " > "), &g_array_index(zooms, Zoom, i), names);
}

static GArray *keep_array(FilterParts *parts, size_t item_size, const void *items, size_t count)
{
    GArray *array = g_array_append_vals(g_array_new(FALSE, FALSE, item_size), items, count);
    g_ptr_array_add(parts->arrays, array);
    return array;
}

static char **keep_list(FilterParts *parts, const char *text)
{
    char **list = g_memdup2((const char *[]){text, NULL}, 2 * sizeof text);
    g_ptr_array_add(parts->lists, list);
    return list;
}

static void add_rule(Filter *filter, FilterParts *parts, FrameAction action, FrameTestKind kind,
                     const char *text)
{
    filter->rules = keep_array(parts, sizeof(FilterRule), filter->rules ? filter->rules->data : NULL,
                               filter_rule_count(filter));
    g_array_append_vals(filter->rules, &(FilterRule){action, {kind, keep_list(parts, text), ZOOM_RULE_LABEL}},
                        1);
}

static void apply(const Zoom *zoom, Filter *filter, FilterParts *parts)
{
    GArray **const numbers[] = {
        [ZOOM_THREAD] = &filter->tids, [ZOOM_PROCESS] = &filter->pids, [ZOOM_SOCKET] = &filter->sockets};
    switch (zoom->kind) {
    case ZOOM_COMMAND:
        filter->comms = keep_list(parts, zoom->text);
        break;
    case ZOOM_THREAD:
    case ZOOM_PROCESS:
    case ZOOM_SOCKET:
        *numbers[zoom->kind] =
            keep_array(parts, sizeof(NumberRange), &(NumberRange){zoom->number, zoom->number}, 1);
        break;
    case ZOOM_OBJECT:
    case ZOOM_KERNEL:
        add_rule(filter, parts, RULE_ROWS, TEST_OBJECT_NAMES, zoom->text ? zoom->text : KERNEL_NAME);
        break;
    case ZOOM_NAME_PART:
        add_rule(filter, parts, RULE_ROWS, TEST_FUNCTION_PART, zoom->text);
        break;
    case ZOOM_FUNCTION:
        add_rule(filter, parts, RULE_FOCUS, TEST_FUNCTION_NAMES, zoom->text);
        break;
    }
}

static void free_array(void *array)
{
    g_array_unref(array);
}

void zooms_apply(const GArray *zooms, Filter *filter, FilterParts *parts)
{
    *parts =
        (FilterParts){g_ptr_array_new_with_free_func(free_array), g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < zooms->len; i++)
        apply(&g_array_index(zooms, Zoom, i), filter, parts);
}

void filter_parts_clear(FilterParts *parts)
{
    g_clear_pointer(&parts->arrays, g_ptr_array_unref);
    g_clear_pointer(&parts->lists, g_ptr_array_unref);
}
