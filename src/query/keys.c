#include "query/keys.h"

#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"

#include <linux/perf_event.h>

static KeyValue comm_of(const Key *key, const Profile *profile, uint32_t context)
{
    (void)key;
    return (KeyValue){.text = profile_text(profile, context, COLUMN_COMM)};
}

static KeyValue thread_of(const Key *key, const Profile *profile, uint32_t context)
{
    (void)key;
    return (KeyValue){.text = profile_text(profile, context, COLUMN_LAST_COMM),
                      .number = profile_column(profile, context, COLUMN_TID)};
}

static KeyValue cpu_of(const Key *key, const Profile *profile, uint32_t context)
{
    (void)key;
    return (KeyValue){.number = profile_column(profile, context, COLUMN_CPU)};
}

static KeyValue object_of(const Frame *frame)
{
    return (KeyValue){.text = frame->location->object->name};
}

/* The detail of a function is its CpuMode, and perhaps this. */
enum { INLINED = 1 << 8 };

static KeyValue symbol_of(const Frame *frame)
{
    const Location *location = frame->location;
    if (frame->inlined)
        return (KeyValue){frame->inlined, 0, location->object->mode | INLINED};
    const Symbol *symbol = location->symbol;
    if (symbol && location->object->is_jit)
        return (KeyValue){symbol->name, 0, location->object->mode};
    return (KeyValue){symbol ? symbol->name : NULL, symbol ? symbol->start : location->offset,
                      location->object->mode};
}

/* What the text of a source line is. */
enum { LINE_OF_FILE, OFFSET_IN_SYMBOL, ADDRESS_IN_OBJECT };

static KeyValue line_of(const Frame *frame)
{
    const Location *location = frame->location;
    if (frame->file)
        return (KeyValue){frame->file, frame->line, LINE_OF_FILE};
    if (location->symbol)
        return (KeyValue){location->symbol->name, location->address - location->symbol->start,
                          OFFSET_IN_SYMBOL};
    return (KeyValue){location->object->name, location->address, ADDRESS_IN_OBJECT};
}

static KeyValue file_of(const Frame *frame)
{
    return (KeyValue){.text = frame->file};
}

static void format_line(GString *to, KeyValue value, NameStyle names)
{
    if (value.detail == OFFSET_IN_SYMBOL)
        demangle_append(to, value.text, names);
    else
        g_string_append(to, value.text);
    g_string_append_c(to, ":+["[value.detail]);
    if (value.detail == ADDRESS_IN_OBJECT) {
        text_append_hex(to, value.number, 1);
        g_string_append_c(to, ']');
    } else {
        text_append_decimal(to, value.number);
    }
}

static void format_text(GString *to, KeyValue value, NameStyle names)
{
    (void)names;
    g_string_append(to, value.text ? value.text : "unknown");
}

static void format_thread(GString *to, KeyValue value, NameStyle names)
{
    (void)names;
    g_string_append_printf(to, "%7d:%s", (int)value.number, value.text);
}

static void format_cpu(GString *to, KeyValue value, NameStyle names)
{
    (void)names;
    if (value.number == UINT32_MAX)
        g_string_append(to, "unknown");
    else
        g_string_append_printf(to, "%03u", (unsigned)value.number);
}

static void append_function(GString *to, KeyValue value, NameStyle names, unsigned digits)
{
    if (value.text) {
        demangle_append(to, value.text, names);
        g_string_append(to, value.detail & INLINED ? " (inlined)" : "");
    } else {
        g_string_append(to, value.number ? "0x" : "");
        text_append_hex(to, value.number, digits);
    }
}

static void format_symbol(GString *to, KeyValue value, NameStyle names)
{
    static const char marks[CPU_MODES][5] = {
        [MODE_UNKNOWN] = "[H] ",    [MODE_KERNEL] = "[k] ",       [MODE_USER] = "[.] ",
        [MODE_HYPERVISOR] = "[H] ", [MODE_GUEST_KERNEL] = "[g] ", [MODE_GUEST_USER] = "[u] ",
    };
    g_string_append(to, marks[value.detail & ~INLINED]);
    append_function(to, value, names, 16);
}

static void format_function(GString *to, KeyValue value, NameStyle names)
{
    append_function(to, value, names, 1);
}

const Key comm_key = {"comm", "Command", comm_of, .format = format_text, .columns = COLUMN_BIT(COLUMN_COMM)};
const Key symbol_key = {"symbol", "Symbol", .of_frame = symbol_of, .format = format_symbol};
const Key function_key = {"function", "Function", .of_frame = symbol_of, .format = format_function};

/* A name that is cut short means the first key that it fits. */
static const Key *const all_keys[] = {
    &(const Key){"pid", "    Pid:Command", thread_of, .format = format_thread, .sorts_by_number = true,
                 .columns = COLUMN_BIT(COLUMN_TID) | COLUMN_BIT(COLUMN_LAST_COMM)},
    &comm_key,
    &(const Key){"dso", "Shared Object", .of_frame = object_of, .format = format_text},
    &symbol_key,
    &(const Key){"cpu", "CPU", cpu_of, .format = format_cpu, .columns = COLUMN_BIT(COLUMN_CPU),
                 .field = PERF_SAMPLE_CPU, .record_option = "--sample-cpu"},
    &(const Key){"srcline", "Source:Line", .of_frame = line_of, .format = format_line, .needs_lines = true},
    &(const Key){"srcfile", "Source File", .of_frame = file_of, .format = format_text, .needs_lines = true},
};

static const Key *find_key(const char *name, GError **error)
{
    g_auto(Suggestions) near = {.wanted = name};
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(all_keys); i++) {
        if (g_ascii_strncasecmp(all_keys[i]->name, name, strlen(name)) == 0)
            return all_keys[i];
        suggestions_offer(&near, all_keys[i]->name);
        g_string_append_printf(names, "%s%s", i ? ", " : "; the keys are ", all_keys[i]->name);
    }
    g_autofree char *hint = suggestions_text(&near, "");
    fail_usage(error, "there is no sort key '%s'%s", name, *hint ? hint : names->str);
    return NULL;
}

bool key_list_parse(KeyList *list, const char *text, GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(text, ", \t", -1);
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (char **name = names; *name; name++) {
        if (!**name)
            continue;
        const Key *key = find_key(*name, error);
        if (!key)
            return false;
        if (!g_ptr_array_find(keys, key, NULL))
            g_ptr_array_add(keys, (void *)key);
    }
    if (!keys->len)
        return fail_usage(error, "no sort key was given; the default is " DEFAULT_KEYS);
    list->keys = (const Key **)g_ptr_array_steal(keys, &list->count);
    return true;
}

void key_list_clear(KeyList *list)
{
    g_free(list->keys);
}

uint64_t key_list_columns(const KeyList *list)
{
    uint64_t columns = 0;
    for (size_t i = 0; i < list->count; i++)
        columns |= list->keys[i]->columns;
    return columns;
}

bool key_list_needs_lines(const KeyList *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->keys[i]->needs_lines)
            return true;
    return false;
}

bool key_list_check(const KeyList *list, const Profile *profile, GError **error)
{
    uint64_t fields = 0;
    for (uint32_t i = 0; i < profile->event_count; i++)
        fields |= profile->events[i].total.samples ? profile->events[i].fields : 0;
    for (size_t i = 0; i < list->count; i++) {
        const Key *key = list->keys[i];
        if (key->field && !(fields & key->field))
            return fail(error, "this recording has no data for the key %s; record with `perf record %s`",
                        key->name, key->record_option);
    }
    return true;
}
