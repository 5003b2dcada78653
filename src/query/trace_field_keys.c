/* The keys for the fields of tracepoints, each made when its name is first asked for. */
#include "query/trace_keys_internal.h"

#include "query/event_choice.h"

#define ALL_FIELDS "trace_fields"
#define SIGN_BIT ((uint64_t)1 << 63)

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
    const TraceDesk *desk = trace_keys_desk(keys, scope);
    if (!trace_print_span(desk->printer, desk->text, &at->span, payload, scope->profile))
        trace_print_raw(desk->text, at->field, payload, swapped);
    KeyValue value = {.text = text_pool_add(scope->texts, g_strstrip(desk->text->str))};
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
            trace_keys_need(own->owner, event, own->of_event[event].field, needs);
        trace_keys_need_span(own->owner, event, own->of_event[event].span, needs);
    }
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
