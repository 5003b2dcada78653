#include "query/zoom.h"

#include "base/error.h"
#include "query/time_ranges.h"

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

void zooms_push(GArray *zooms, ZoomKind kind, const char *text, uint64_t number)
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
        const ReportColumn *column =
            determiners[i].asked == kind ? table_column_naming(table, row, determiners[i].key) : NULL;
        if (!column)
            continue;
        const KeyValue value = value_set_get(&table->report->rows->values[column->index],
                                             table_value(table, row, column->index));
        *zoom = (Zoom){determiners[i].given, (char *)value.text, value.number};
        return kind == ZOOM_FUNCTION ? value.text != NULL : kind != ZOOM_SOCKET || zoom->number != UINT32_MAX;
    }
    return false;
}

typedef enum { OF_NUMBER, OF_NUMBERS, OF_TIMES, OF_COMMAND, OF_FRAMES } Subject;

static const struct {
    const char *name; /* NULL if it has no spelling */
    const char *words;
    Subject subject;
    size_t list; /* where a Filter has its numbers */
    FrameAction action;
    FrameTestKind test;
} kinds[] = {
#define NUMBERS(subject, member) subject, .list = offsetof(Filter, member)
#define FRAMES(what, which) OF_FRAMES, .action = (what), .test = (which)
    [ZOOM_COMMAND] = {"command", "command ", .subject = OF_COMMAND},
    [ZOOM_THREAD] = {NULL, "thread ", NUMBERS(OF_NUMBER, tids)},
    [ZOOM_PROCESS] = {NULL, "process ", NUMBERS(OF_NUMBER, pids)},
    [ZOOM_SOCKET] = {NULL, "socket ", NUMBERS(OF_NUMBER, sockets)},
    [ZOOM_OBJECT] = {NULL, "shared object ", FRAMES(RULE_ROWS, TEST_OBJECT_NAMES)},
    [ZOOM_KERNEL] = {NULL, "the kernel", FRAMES(RULE_ROWS, TEST_OBJECT_NAMES)},
    [ZOOM_FUNCTION] = {"function", "function ", FRAMES(RULE_FOCUS, TEST_FUNCTION_NAMES)},
    [ZOOM_NAME_PART] = {NULL, "names with ", FRAMES(RULE_ROWS, TEST_FUNCTION_PART)},
    [ZOOM_ROWS] = {NULL, "within ", FRAMES(RULE_ROWS, TEST_FUNCTION_NAMES)},
    [ZOOM_TIME] = {"time", "", .subject = OF_TIMES},
    [ZOOM_THREADS] = {"thread", "thread ", NUMBERS(OF_NUMBERS, tids)},
    [ZOOM_PROCESSES] = {"process", "process ", NUMBERS(OF_NUMBERS, pids)},
    [ZOOM_CPUS] = {"cpu", "CPU ", NUMBERS(OF_NUMBERS, cpus)},
    [ZOOM_CALLEES] = {"callees", "below ", FRAMES(RULE_ROOT, TEST_FUNCTION_NAMES)},
    [ZOOM_NO_FUNCTION] = {"no-function", "without ", FRAMES(RULE_IGNORE, TEST_FUNCTION_NAMES)},
    [ZOOM_HIDE_FUNCTION] = {"hide-function", "hiding ", FRAMES(RULE_HIDE, TEST_FUNCTION_NAMES)},
    [ZOOM_LIBRARY] = {"library", "library ", FRAMES(RULE_FOCUS, TEST_OBJECT_NAMES)},
    [ZOOM_NO_LIBRARY] = {"no-library", "without ", FRAMES(RULE_IGNORE, TEST_OBJECT_NAMES)},
    [ZOOM_HIDE_LIBRARY] = {"hide-library", "hiding ", FRAMES(RULE_HIDE, TEST_OBJECT_NAMES)},
    [ZOOM_RECURSION] = {"recursion", "recursion collapsed", FRAMES(RULE_COLLAPSE_RECURSION, TEST_IS_NAMED)},
    [ZOOM_INLINES] = {"inlines", "inlined frames collapsed", FRAMES(RULE_HIDE, TEST_IS_INLINED)},
#undef NUMBERS
#undef FRAMES
};

static bool has_value(ZoomKind kind)
{
    return kinds[kind].test != TEST_IS_NAMED && kinds[kind].test != TEST_IS_INLINED;
}

static bool read_times(const char *text, NumberRange *span)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    return g_strv_length(ends) == 2 &&
           g_ascii_string_to_unsigned(ends[0], 10, 0, INT64_MAX, &span->first, NULL) &&
           g_ascii_string_to_unsigned(ends[1], 10, span->first + 1, UINT64_MAX, &span->last, NULL);
}

static bool check_value(ZoomKind kind, const char *value, GError **error)
{
    if (kinds[kind].subject == OF_NUMBERS) {
        g_autoptr(GArray) numbers = id_list_parse(value, kinds[kind].name, error);
        return numbers;
    }
    if (kinds[kind].subject == OF_TIMES && !read_times(value, &(NumberRange){0}))
        return fail_usage(error, "a time filter is FROM-TO in rising nanoseconds, not '%s'", value);
    return has_value(kind) == (*value != '\0') || fail_usage(error, "the filter '%s' %s", kinds[kind].name,
                                                             *value ? "takes no value" : "needs a name");
}

bool zoom_parse(GArray *zooms, const char *spelling, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(spelling, ":", 2);
    for (ZoomKind kind = 0; g_strv_length(parts) == 2 && kind < G_N_ELEMENTS(kinds); kind++) {
        if (g_strcmp0(kinds[kind].name, parts[0]) != 0)
            continue;
        if (!check_value(kind, parts[1], error))
            return false;
        zooms_push(zooms, kind, has_value(kind) ? parts[1] : NULL, 0);
        return true;
    }
    return fail_usage(error, "'%s' is no filter; one is KIND:VALUE, such as function:main", spelling);
}

/* With enough decimals to tell the ends apart. */
static void append_times(GString *to, const char *text)
{
    NumberRange span = {0};
    read_times(text, &span);
    const int decimals = span.last - span.first >= 10000000 ? 3 : span.last - span.first >= 10000 ? 6 : 9;
    g_string_append_printf(to, "%.*f s to %.*f s", decimals, (double)span.first / 1e9, decimals,
                           (double)span.last / 1e9);
}

/* Without the numbers of their parts. */
static void append_ids(GString *to, const char *text)
{
    while (*text) {
        if (g_ascii_isdigit(*text))
            g_string_append_printf(to, "%u", (uint32_t)g_ascii_strtoull(text, (char **)&text, 10));
        else
            g_string_append_c(to, *text++);
    }
}

void zoom_append_label(GString *to, const Zoom *zoom, NameStyle names)
{
    g_string_append(to, kinds[zoom->kind].words);
    if (kinds[zoom->kind].subject == OF_NUMBER)
        g_string_append_printf(to, zoom->text ? "%d (%s)" : "%d", (int)zoom->number, zoom->text);
    else if (kinds[zoom->kind].subject == OF_NUMBERS)
        append_ids(to, zoom->text);
    else if (kinds[zoom->kind].subject == OF_TIMES)
        append_times(to, zoom->text);
    else if (zoom->text)
        demangle_append(to, zoom->text, names);
}

void zooms_append_trail(GString *to, const GArray *zooms, NameStyle names)
{
    for (size_t i = 0; i < zooms->len; i++)
        zoom_append_label(g_string_append(to, " > "), &g_array_index(zooms, Zoom, i), names);
}

static GArray *keep_array(FilterParts *parts, GArray *array)
{
    g_ptr_array_add(parts->arrays, array);
    return array;
}

/* A copy of `array`, which may be NULL, with one more item. */
static GArray *keep_longer(FilterParts *parts, const GArray *array, const void *item, size_t item_size)
{
    GArray *copy = keep_array(parts, g_array_new(FALSE, FALSE, item_size));
    if (array)
        g_array_append_vals(copy, array->data, array->len);
    return g_array_append_vals(copy, item, 1);
}

static char **keep_list(FilterParts *parts, const char *text)
{
    char **list = g_memdup2((const char *[]){text, NULL}, 2 * sizeof text);
    g_ptr_array_add(parts->lists, list);
    return list;
}

static void narrow_numbers(const Zoom *zoom, GArray **list, FilterParts *parts)
{
    GArray *numbers =
        kinds[zoom->kind].subject == OF_NUMBERS
            ? keep_array(parts, id_list_parse(zoom->text, ZOOM_RULE_LABEL, NULL))
            : keep_longer(parts, NULL, &(NumberRange){zoom->number, zoom->number}, sizeof(NumberRange));
    *list = *list ? keep_array(parts, id_list_narrow(*list, numbers)) : numbers;
}

static void narrow_times(const Zoom *zoom, Filter *filter, FilterParts *parts)
{
    TimeRange range = {TIME_SINCE_START, .narrows = filter->times};
    read_times(zoom->text, &range.span);
    range.span.last--;
    filter->times = keep_longer(parts, filter->times, &range, sizeof range);
}

static void add_rule(const Zoom *zoom, Filter *filter, FilterParts *parts)
{
    const FrameAction action = kinds[zoom->kind].action;
    char **texts =
        has_value(zoom->kind) ? keep_list(parts, zoom->kind == ZOOM_KERNEL ? KERNEL_NAME : zoom->text) : NULL;
    const FilterRule rule = {action,
                             {kinds[zoom->kind].test, texts, ZOOM_RULE_LABEL},
                             .suits_flat = action == RULE_FOCUS || action == RULE_IGNORE || !texts};
    filter->rules = keep_longer(parts, filter->rules, &rule, sizeof rule);
}

static void apply(const Zoom *zoom, Filter *filter, FilterParts *parts)
{
    switch (kinds[zoom->kind].subject) {
    case OF_COMMAND:
        filter->comms = keep_list(
            parts,
            !filter->comms || g_strv_contains((const char **)filter->comms, zoom->text) ? zoom->text : NULL);
        break;
    case OF_NUMBER:
    case OF_NUMBERS:
        narrow_numbers(zoom, &G_STRUCT_MEMBER(GArray *, filter, kinds[zoom->kind].list), parts);
        break;
    case OF_TIMES:
        narrow_times(zoom, filter, parts);
        break;
    case OF_FRAMES:
        add_rule(zoom, filter, parts);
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
