#include "query/trace_keys.h"

#include "base/text.h"
#include "profile/payloads.h"
#include "query/event_choice.h"

#define ALL_FIELDS "trace_fields"
#define SIGN_BIT ((uint64_t)1 << 63)

typedef struct {
    const TraceFormat *format; /* NULL for an event without payloads that can be read */
    GArray *pieces;
} Tracepoint;

struct TraceKeys {
    const EventList *events;
    uint32_t count;
    bool is_raw;
    TracingData *data;
    Tracepoint *tracepoints; /* one for each event */
    PayloadNeeds needs;
    Key output;
    GPtrArray *field_keys;
    TraceParser *parser;
    TracePrinter *printer;
    GString *scratch;
};

typedef struct {
    const TraceField *field; /* NULL if the event lacks it */
    TraceSpan span;
} EventField;

typedef struct {
    Key key;
    TraceKeys *owner;
    bool is_raw;
    EventField of_event[];
} FieldKey;

static void need(TraceKeys *keys, uint32_t event, const TraceField *field, LoadNeeds *needs)
{
    if (!g_ptr_array_find(keys->needs.fields[event], field, NULL))
        g_ptr_array_add(keys->needs.fields[event], (void *)field);
    needs->payloads = &keys->needs;
}

static void need_span(TraceKeys *keys, uint32_t event, TraceSpan span, LoadNeeds *needs)
{
    for (size_t i = 0; i < span.count; i++)
        for (size_t j = 0; j < span.first[i].fields->len; j++)
            need(keys, event, g_ptr_array_index(span.first[i].fields, j), needs);
}

static Bytes payload_of(const KeyScope *scope, uint32_t context)
{
    return payload_bytes(GSIZE_TO_POINTER(profile_column(scope->profile, context, COLUMN_PAYLOAD)));
}

static TraceSpan output_span(const TraceKeys *keys, uint32_t event)
{
    return keys->is_raw ? (TraceSpan){0} : trace_template_whole(keys->tracepoints[event].pieces);
}

TracePrinter *trace_keys_new_printer(const TraceKeys *keys)
{
    return trace_printer_new(keys->parser, keys->data->swapped);
}

static void strip_blanks(GString *text, size_t start)
{
    while (text->len > start && g_ascii_isspace(text->str[text->len - 1]))
        g_string_truncate(text, text->len - 1);
    size_t blanks = 0;
    while (g_ascii_isspace(text->str[start + blanks]))
        blanks++;
    if (blanks)
        g_string_erase(text, (gssize)start, (gssize)blanks);
}

bool trace_keys_append(const TraceKeys *keys, TracePrinter *printer, GString *to, uint32_t event,
                       Bytes payload, const Profile *profile)
{
    const TraceFormat *format = keys->tracepoints[event].format;
    if (!format)
        return event_at(keys->events, event)->type != PERF_TYPE_TRACEPOINT && g_string_append(to, "N/A");
    const size_t start = to->len;
    const TraceSpan span = output_span(keys, event);
    const bool is_printed = trace_print_span(printer, to, &span, payload, profile);
    for (size_t i = 0; !is_printed && i < format->fields->len; i++) {
        const TraceField *field = trace_format_field(format, i);
        if (field->is_common)
            continue;
        text_append(text_append(to, " ", to->len > start), field->name, strlen(field->name));
        trace_print_raw(g_string_append_c(to, '='), field, payload, keys->data->swapped);
    }
    strip_blanks(to, start);
    return true;
}

static KeyValue output_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    const TraceKeys *keys = key->data;
    const uint32_t event = profile_column(scope->profile, context, COLUMN_EVENT);
    GString *text = g_string_truncate(keys->scratch, 0);
    const bool is_known =
        trace_keys_append(keys, keys->printer, text, event, payload_of(scope, context), scope->profile);
    return (KeyValue){.text = is_known ? byte_set_add_text(scope->texts, text->str) : NULL};
}

static void add_output_needs(const Key *key, LoadNeeds *needs)
{
    TraceKeys *keys = (TraceKeys *)key->data;
    needs->payloads = &keys->needs;
    for (uint32_t event = 0; event < keys->count; event++) {
        const TraceFormat *format = keys->tracepoints[event].format;
        for (size_t i = 0; format && i < format->fields->len; i++)
            if (!trace_format_field(format, i)->is_common)
                need(keys, event, trace_format_field(format, i), needs);
        if (format)
            need_span(keys, event, output_span(keys, event), needs);
    }
}

/* Numbers sort as such, the negative ones first. */
static KeyValue field_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    const FieldKey *own = key->data;
    TraceKeys *keys = own->owner;
    const EventField *at = &own->of_event[profile_column(scope->profile, context, COLUMN_EVENT)];
    if (!at->field)
        return (KeyValue){.text = "N/A"};
    const bool swapped = keys->data->swapped;
    const Bytes payload = payload_of(scope, context),
                contents = trace_field_bytes(at->field, payload, swapped);
    if (!contents.data)
        return (KeyValue){0};
    if (!trace_print_span(keys->printer, g_string_truncate(keys->scratch, 0), &at->span, payload,
                          scope->profile))
        trace_print_raw(keys->scratch, at->field, payload, swapped);
    KeyValue value = {.text = byte_set_add_text(scope->texts, g_strstrip(keys->scratch->str))};
    if (at->field->kind == TRACE_NUMBER) {
        value.number =
            trace_field_number(at->field, contents, swapped) ^ (at->field->is_signed ? SIGN_BIT : 0);
        for (size_t i = 0; i < contents.size; i++)
            value.detail = value.detail << 8 | contents.data[swapped ? contents.size - 1 - i : i];
    }
    return value;
}

static bool field_applies(const Key *key, uint32_t event)
{
    return ((const FieldKey *)key->data)->of_event[event].field;
}

static void add_field_needs(const Key *key, LoadNeeds *needs)
{
    const FieldKey *own = key->data;
    for (uint32_t event = 0; event < own->owner->count; event++) {
        if (own->of_event[event].field)
            need(own->owner, event, own->of_event[event].field, needs);
        need_span(own->owner, event, own->of_event[event].span, needs);
    }
}

TraceKeys *trace_keys_new(const Recording *recording, const KeyOptions *options)
{
    TraceKeys *keys = g_new(TraceKeys, 1);
    const EventList *events = &recording->header.events;
    const uint32_t count = events->events->len;
    TracingData *data = tracing_data_read(&recording->header);
    *keys = (TraceKeys){events,
                        count,
                        options->raw_trace,
                        data,
                        g_new0(Tracepoint, count),
                        {g_new(GPtrArray *, count), data->swapped},
                        {"trace", "Trace output", output_of, .format = key_format_text,
                         .columns = COLUMN_BIT(COLUMN_PAYLOAD), .add_needs = add_output_needs, .data = keys},
                        g_ptr_array_new_with_free_func(g_free),
                        trace_parser_new(data),
                        .scratch = g_string_new(NULL)};
    keys->printer = trace_keys_new_printer(keys);
    for (uint32_t i = 0; i < count; i++) {
        const TraceFormat *format = tracing_data_format(data, event_at(events, i));
        keys->needs.fields[i] = g_ptr_array_new();
        if (format && event_at(events, i)->sample_type & PERF_SAMPLE_RAW)
            keys->tracepoints[i] = (Tracepoint){format, trace_template_new(format, data->long_size)};
    }
    return keys;
}

void trace_keys_free(TraceKeys *keys)
{
    if (!keys)
        return;
    trace_printer_free(keys->printer);
    trace_parser_free(keys->parser);
    for (uint32_t i = 0; i < keys->count; i++) {
        g_ptr_array_unref(keys->needs.fields[i]);
        g_clear_pointer(&keys->tracepoints[i].pieces, g_array_unref);
    }
    g_free(keys->needs.fields);
    g_free(keys->tracepoints);
    g_ptr_array_unref(keys->field_keys);
    g_string_free(keys->scratch, TRUE);
    tracing_data_free(keys->data);
    g_free(keys);
}

const Key *trace_keys_output(const TraceKeys *keys)
{
    return &keys->output;
}

static uint32_t count_printable(const TraceKeys *keys)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < keys->count; i++)
        count += keys->tracepoints[i].format != NULL;
    return count;
}

bool trace_keys_cover_all(const TraceKeys *keys)
{
    return count_printable(keys) == keys->count;
}

bool trace_keys_check(const TraceKeys *keys, const char *name, GError **error)
{
    if (count_printable(keys))
        return true;
    for (uint32_t i = 0; i < keys->count; i++)
        if (event_at(keys->events, i)->type == PERF_TYPE_TRACEPOINT)
            return fail(
                error, "the key %s needs the %s", name,
                tracing_data_format(keys->data, event_at(keys->events, i))
                    ? "tracepoints' payloads, which this recording lacks; record with `perf record -R`"
                    : "tracepoints' formats, which are missing or damaged in this recording; record it "
                      "again");
    return fail(error,
                "this recording has no data for the key %s; record a tracepoint, as with "
                "`perf record -e sched:sched_switch`",
                name);
}

/* A name in another case will do where the event has none in this one. */
static const TraceField *find_field(const TraceKeys *keys, uint32_t event, const char *name)
{
    const TraceFormat *format = keys->tracepoints[event].format;
    const TraceField *found = NULL;
    for (size_t i = 0; format && i < format->fields->len; i++) {
        const TraceField *field = trace_format_field(format, i);
        if (g_str_equal(field->name, name) || (!found && g_ascii_strcasecmp(field->name, name) == 0))
            found = field;
    }
    return found;
}

bool trace_keys_claim(const TraceKeys *keys, const char *name)
{
    bool is_field = strpbrk(name, "./*%") || g_ascii_strcasecmp(name, ALL_FIELDS) == 0;
    for (uint32_t event = 0; !is_field && event < keys->count; event++)
        is_field = find_field(keys, event, name);
    return is_field;
}

static void offer_fields(const TraceFormat *format, Suggestions *near)
{
    for (size_t i = 0; format && i < format->fields->len; i++)
        suggestions_offer(near, trace_format_field(format, i)->name);
}

void trace_keys_offer_fields(const TraceKeys *keys, Suggestions *near)
{
    suggestions_offer(near, ALL_FIELDS);
    for (uint32_t event = 0; event < keys->count; event++)
        offer_fields(keys->tracepoints[event].format, near);
}

/* What a name asks for. */
typedef struct {
    const char *field;
    bool *events; /* whether each is meant */
    bool is_raw;
} Request;

/* Hexadecimal, octal and symbolic values stay text, also where they happen to have only digits. */
static bool prints_decimal(const EventField *at)
{
    if (at->field->kind != TRACE_NUMBER || at->span.count > 1)
        return false;
    const char *conversion = at->span.count ? at->span.first->conversion : "%d";
    return conversion && strchr("diu", conversion[strlen(conversion) - 1]);
}

/* Gives the field to the first key of its name from `*next` on, or to a new one. So each event's columns keep
 * their order. */
static void add_field(TraceKeys *keys, GPtrArray *made, size_t *next, const Request *request, uint32_t event,
                      const TraceField *field)
{
    while (*next < made->len &&
           !g_str_equal(((FieldKey *)g_ptr_array_index(made, *next))->key.title, field->name))
        ++*next;
    if (*next == made->len) {
        FieldKey *own = g_malloc0(sizeof(FieldKey) + keys->count * sizeof(EventField));
        own->key = (Key){field->name,
                         field->name,
                         field_of,
                         .format = key_format_text,
                         .sorts_by_number = true,
                         .right_aligned = true,
                         .ties_by_detail = true,
                         .is_number = true,
                         .columns = COLUMN_BIT(COLUMN_PAYLOAD),
                         .applies_to = field_applies,
                         .add_needs = add_field_needs,
                         .data = own};
        own->owner = keys;
        own->is_raw = request->is_raw;
        g_ptr_array_add(made, own);
    }
    FieldKey *own = g_ptr_array_index(made, (*next)++);
    own->of_event[event] =
        (EventField){field, request->is_raw ? (TraceSpan){0}
                                            : trace_template_field(keys->tracepoints[event].pieces, field)};
    own->key.is_number &= prints_decimal(&own->of_event[event]);
}

/* Returns the key that was made earlier for the same fields, or keeps this one. */
static const Key *keep_once(TraceKeys *keys, FieldKey *own)
{
    for (size_t i = 0; i < keys->field_keys->len; i++) {
        const FieldKey *known = g_ptr_array_index(keys->field_keys, i);
        uint32_t event = 0;
        while (event < keys->count && known->of_event[event].field == own->of_event[event].field)
            event++;
        if (event == keys->count && known->is_raw == own->is_raw) {
            g_free(own);
            return &known->key;
        }
    }
    g_ptr_array_add(keys->field_keys, own);
    return &own->key;
}

static void make_keys(TraceKeys *keys, const Request *request, GPtrArray *found)
{
    const bool wants_all =
        g_str_equal(request->field, "*") || g_ascii_strcasecmp(request->field, ALL_FIELDS) == 0;
    g_autoptr(GPtrArray) made = g_ptr_array_new();
    for (uint32_t event = 0; event < keys->count; event++) {
        const TraceFormat *format = request->events[event] ? keys->tracepoints[event].format : NULL;
        const TraceField *named = find_field(keys, event, request->field);
        for (size_t i = 0, next = 0; format && i < format->fields->len; i++) {
            const TraceField *field = trace_format_field(format, i);
            if (wants_all ? !field->is_common : field == named)
                add_field(keys, made, &next, request, event, field);
        }
    }
    for (size_t i = 0; i < made->len; i++)
        g_ptr_array_add(found, (void *)keep_once(keys, g_ptr_array_index(made, i)));
}

bool trace_keys_find(TraceKeys *keys, const char *name, GPtrArray *found, GError **error)
{
    if (!trace_keys_check(keys, name, error))
        return false;
    g_autofree char *text = g_strdup(name);
    char *dot = strrchr(text, '.'), *field = dot ? dot + 1 : text, *slash = strchr(field, '/');
    if (slash && g_ascii_strcasecmp(slash, "/raw") != 0)
        return fail_usage(error, "only /raw can follow a tracepoint's field, not '%s'", slash);
    if (slash)
        *slash = '\0';
    if (dot)
        *dot = '\0';
    g_autofree bool *events = g_new(bool, keys->count);
    memset(events, true, keys->count);
    if (dot && !event_choose(keys->events, text, events, error))
        return false;
    const size_t before = found->len;
    make_keys(keys, &(Request){field, events, slash || keys->is_raw}, found);
    if (found->len > before)
        return true;
    g_auto(Suggestions) near = {.wanted = field};
    for (uint32_t event = 0; event < keys->count; event++)
        offer_fields(events[event] ? keys->tracepoints[event].format : NULL, &near);
    g_autofree char *hint = suggestions_text(&near, "");
    return fail_usage(error, "%s has %s field '%s'%s", dot ? text : "no tracepoint", dot ? "no" : "a", field,
                      *hint ? hint : "; `-s " ALL_FIELDS "` shows them all");
}
