/* api/types: the data types that samples touched, hottest first.
 *   {events, bases, warnings, types: [{name, dso, id, size, costs}]}
 * An array of costs has one for each of `events`.
 *
 * api/fields: the rows of the type that `id` and `dso` name. With all=1 a long type keeps its cold fields.
 *   sort=offset|size|field|loads|stores|latency|shared, or cost for that of `event`
 *   {figures: [those from loads to shared that it has], rows: [{row, kind, depth, offset, size,
 *    text, costs, loads...}]}
 *
 * api/uses: the instructions that touch the `row` of those fields.
 *   {uses: [{name, symbol, dso, address, text, file, line, costs}]} */
#include "web/routes.h"

#include "annotate/field_uses.h"
#include "annotate/question.h"
#include "annotate/type_outline.h"

static const char *const figure_names[] = {
    [FIGURE_COST] = "cost",       [FIGURE_LOADS] = "loads",   [FIGURE_STORES] = "stores",
    [FIGURE_LATENCY] = "latency", [FIGURE_SHARED] = "shared", [FIGURE_OFFSET] = "offset",
    [FIGURE_SIZE] = "size",       [FIGURE_TEXT] = "field"};

typedef struct {
    Answer *answer;
    TypeProfile *types;
} KeptTypes;

static void kept_types_free(void *pointer)
{
    KeptTypes *kept = pointer;
    type_profile_free(kept->types);
    answer_free(kept->answer);
    g_free(kept);
}

static const TypeProfile *types_for(Request *request, GError **error)
{
    const KeptTypes *kept = request_recall(request, "types");
    if (kept)
        return kept->types;
    const Session *session = request->session;
    QueryOptions options;
    g_autoptr(Answer) answer = request_answer(
        request, type_question(session->explorer.recording, &session->options, NULL, &options), error);
    const TypeQuery query = {
        .names = session->names, .skips_empty = true, .may_be_empty = true, .jobs = session->explorer.jobs};
    TypeProfile *types = answer ? type_profile_new(answer->selection, &query, error) : NULL;
    if (types)
        request_keep(request, "types", g_memdup2(&(KeptTypes){g_steal_pointer(&answer), types}, sizeof *kept),
                     kept_types_free);
    return types;
}

static uint32_t event_of(const TypeProfile *types, size_t index)
{
    return g_array_index(types->events, uint32_t, index);
}

static void write_costs(Json *json, const char *key, const TypeProfile *types, const Cost *costs)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < types->events->len; i++)
        json_cost(json, NULL, costs[event_of(types, i)]);
    json_end_array(json);
}

bool route_types(Request *request, Json *json, GError **error)
{
    const TypeProfile *types = types_for(request, error);
    if (!types)
        return false;
    json_begin_array(json, "events");
    for (size_t i = 0; i < types->events->len; i++)
        json_unsigned(json, NULL, event_of(types, i));
    json_end_array(json);
    write_costs(json, "bases", types, types->bases);
    json_begin_array(json, "warnings");
    for (size_t i = 0; i < types->warnings->len; i++)
        json_string(json, NULL, types->warnings->pdata[i]);
    json_end_array(json);
    json_begin_array(json, "types");
    for (size_t i = 0; i < types->types->len; i++) {
        const SampledType *sampled = &g_array_index(types->types, SampledType, i);
        json_begin_object(json, NULL);
        json_string(json, "name", sampled->type->name);
        json_string(json, "dso", sampled->object->name);
        json_address(json, "id", sampled->type->id);
        json_unsigned(json, "size", sampled->type->size);
        write_costs(json, "costs", types, sampled->costs);
        json_end_object(json);
    }
    json_end_array(json);
    return true;
}

static TypeListing *listing_for(Request *request, GError **error)
{
    const char *id = request_text(request, "id"), *object = request_text(request, "dso");
    if (!id || !object) {
        fail_usage(error, "a data type is named by id and dso");
        return NULL;
    }
    const TypeProfile *types = types_for(request, error);
    if (!types)
        return NULL;
    const uint64_t wanted = g_ascii_strtoull(id, NULL, 16);
    for (size_t i = 0; i < types->types->len; i++) {
        const SampledType *sampled = &g_array_index(types->types, SampledType, i);
        if (sampled->type->id == wanted && g_str_equal(sampled->object->name, object))
            return type_listing_new(types, sampled, (void *)types->events->data, types->events->len,
                                    !request_flag(request, "all"));
    }
    fail(error, "no sample touches this data type; choose another, or remove a filter");
    return NULL;
}

static bool has_figure(const TypeProfile *types, FigureKind figure)
{
    return figure == FIGURE_LATENCY  ? types->has_latency
           : figure == FIGURE_SHARED ? types->has_sharing
                                     : types->has_memory;
}

static void write_field(Json *json, const TypeListing *listing, const FieldRow *row)
{
    static const char *const kinds[] = {
        [FIELD_PLAIN] = "plain",  [FIELD_OPEN] = "open", [FIELD_CLOSE] = "close",
        [FIELD_CLOSED] = "plain", [FIELD_HOLE] = "hole", [FIELD_CACHE_LINE] = "cache-line",
        [FIELD_FOLD] = "cold"};
    g_autoptr(GString) text = g_string_new(NULL);
    field_append_text(text, listing, row);
    json_begin_object(json, NULL);
    json_unsigned(json, "row", row - type_listing_row(listing, 0));
    json_string(json, "kind", kinds[row->kind]);
    json_unsigned(json, "depth", row->depth);
    json_unsigned(json, "offset", row->offset);
    json_unsigned(json, "size", row->size);
    json_string(json, "text", text->str);
    json_begin_array(json, "costs");
    for (uint32_t i = 0; i < listing->event_count; i++)
        json_cost(json, NULL, field_cost(row, listing->events[i]));
    json_end_array(json);
    for (FigureKind figure = FIGURE_LOADS; figure <= FIGURE_SHARED; figure++)
        if (has_figure(listing->types, figure))
            json_double(json, figure_names[figure],
                        field_figure(listing, row, (FieldFigure){.kind = figure}));
    json_end_object(json);
}

bool route_fields(Request *request, Json *json, GError **error)
{
    g_autoptr(TypeListing) listing = listing_for(request, error);
    if (!listing)
        return false;
    FieldFigure order = {FIGURE_OFFSET, request->event, UNIT_PERIOD};
    json_begin_array(json, "figures");
    for (FigureKind figure = FIGURE_COST; figure <= FIGURE_TEXT; figure++) {
        if (g_strcmp0(request_text(request, "sort"), figure_names[figure]) == 0)
            order.kind = figure;
        if (figure >= FIGURE_LOADS && figure <= FIGURE_SHARED && has_figure(listing->types, figure))
            json_string(json, NULL, figure_names[figure]);
    }
    json_end_array(json);
    g_autoptr(GHashTable) closed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) rows = type_outline(listing, order, closed);
    json_begin_array(json, "rows");
    for (size_t i = 0; i < rows->len; i++)
        write_field(json, listing, rows->pdata[i]);
    json_end_array(json);
    return true;
}

bool route_uses(Request *request, Json *json, GError **error)
{
    g_autoptr(TypeListing) listing = listing_for(request, error);
    uint64_t row = 0;
    if (!listing || !request_number(request, "row", listing->rows->len - 1, &row, error))
        return false;
    g_auto(FieldUses) uses = field_uses_find(listing, type_listing_row(listing, row), request->session->names,
                                             request->session->explorer.jobs);
    json_begin_array(json, "uses");
    for (size_t i = 0; i < uses.instructions->len; i++) {
        const FieldUse *use = &g_array_index(uses.instructions, FieldUse, i);
        json_begin_object(json, NULL);
        json_string(json, "name", use->function);
        json_string(json, "symbol", use->code->symbol ? use->code->symbol->name : NULL);
        json_string(json, "dso", use->code->object->name);
        json_address(json, "address", use->code->address);
        json_string(json, "text", use->text);
        json_string(json, "file", use->file);
        json_unsigned(json, "line", use->line);
        write_costs(json, "costs", listing->types, use->costs);
        json_end_object(json);
    }
    json_end_array(json);
    return true;
}
