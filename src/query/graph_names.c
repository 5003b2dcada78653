#include "query/graph_names.h"

#include "base/text.h"

/* A grouping has the first one, two or three of these. */
enum { FUNCTION, LINE, OFFSET };

static KeyValue line_of(const Key *key, const KeyScope *scope, const Frame *frame)
{
    return (KeyValue){frame->file, frame->file ? frame->line : 0, frame->inlined != NULL};
}

/* A caller goes by its return address, as it was recorded. The detail says whether there is an offset. */
static KeyValue offset_of(const Key *key, const KeyScope *scope, const Frame *frame)
{
    const Location *location = frame->location;
    if (!location->symbol || location->flags & LOCATION_UNPLACED)
        return (KeyValue){0};
    return (KeyValue){
        NULL, location->address - location->symbol->start + !!(location->flags & LOCATION_CALLER), true};
}

static const Key frame_line_key = {"line", .of_frame = line_of};
static const Key frame_offset_key = {"offset", .of_frame = offset_of};

Grouping *graph_names_new(const Selection *selection, GraphKey key)
{
    const Key *keys[] = {[FUNCTION] = &function_key, [LINE] = &frame_line_key, [OFFSET] = &frame_offset_key};
    const size_t last = key == GRAPH_BY_ADDRESS ? OFFSET : key == GRAPH_BY_LINE ? LINE : FUNCTION;
    return grouping_new(selection, (KeyList){keys, last + 1});
}

static KeyValue part_of(const Grouping *names, uint32_t name, size_t part)
{
    return part < names->key_count ? value_set_get(&names->values[part], grouping_value(names, part, 0, name))
                                   : (KeyValue){0};
}

KeyValue graph_name_function(const Grouping *names, uint32_t name)
{
    return part_of(names, name, FUNCTION);
}

static int compare_as_text(KeyValue a, KeyValue b)
{
    if (a.text != b.text)
        return g_strcmp0(a.text, b.text);
    char left[G_ASCII_DTOSTR_BUF_SIZE], right[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(left, sizeof left, "%" G_GUINT64_FORMAT, a.number);
    g_snprintf(right, sizeof right, "%" G_GUINT64_FORMAT, b.number);
    return strcmp(left, right);
}

int graph_names_compare(const Grouping *names, uint32_t left, uint32_t right)
{
    const size_t parts[] = {FUNCTION, OFFSET, LINE};
    int order = names->key_count == LINE + 1
                    ? compare_as_text(part_of(names, right, LINE), part_of(names, left, LINE))
                    : 0;
    for (size_t i = 0; !order && i < G_N_ELEMENTS(parts); i++) {
        const KeyValue a = part_of(names, left, parts[i]), b = part_of(names, right, parts[i]);
        order = a.number == b.number ? value_compare(b, a) : a.number > b.number ? -1 : 1;
    }
    return order;
}

void graph_name_append(GString *to, const Grouping *names, uint32_t name, NameStyle style)
{
    const KeyValue line = part_of(names, name, LINE), offset = part_of(names, name, OFFSET);
    function_key.format(to, &function_key, graph_name_function(names, name), style);
    if (line.detail)
        g_string_truncate(to, to->len - strlen(INLINED_MARK));
    if (line.text) {
        g_string_append_printf(to, " %s:", line.text);
        text_append_decimal(to, line.number);
    } else if (offset.detail) {
        text_append_decimal(g_string_append(to, " +"), offset.number);
    }
    if (line.detail)
        g_string_append(to, INLINED_MARK);
}
