#include "web/route.h"

#include "query/stack_index.h"

#include <inttypes.h>

enum { MOST_ZOOMS = 100 };

static bool add_parameter(Request *request, char *pair, GError **error)
{
    const char *equals = strchrnul(g_strdelimit(pair, "+", ' '), '=');
    g_autofree char *name = g_uri_unescape_segment(pair, equals, NULL);
    g_autofree char *value = g_uri_unescape_string(equals + (*equals != '\0'), NULL);
    if (!name || !value)
        return fail_usage(error, "a parameter has a broken %% escape, or a NUL");
    GPtrArray *values = g_hash_table_lookup(request->parameters, name);
    if (!values) {
        values = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(request->parameters, g_steal_pointer(&name), values);
    }
    g_ptr_array_add(values, g_steal_pointer(&value));
    return true;
}

static bool parse_scope(Request *request, GError **error)
{
    const Session *session = request->session;
    uint64_t event = session->first_event;
    if (!request_number(request, "event", session->whole->selection->profile.event_count - 1, &event, error))
        return false;
    request->event = event;
    const GPtrArray *zooms = request_texts(request, "z");
    if (zooms->len > MOST_ZOOMS)
        return fail_usage(error, "there can be %d filters at most; remove some", MOST_ZOOMS);
    for (size_t i = 0; i < zooms->len; i++)
        if (!zoom_parse(request->zooms, zooms->pdata[i], error))
            return false;
    return true;
}

bool request_parse(Request *request, Session *session, const char *parameters, GError **error)
{
    *request = (Request){session, zooms_new(),
                         .parameters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                             (GDestroyNotify)g_ptr_array_unref),
                         .no_values = g_ptr_array_new()};
    g_auto(GStrv) pairs = g_strsplit(parameters, "&", -1);
    for (char **pair = pairs; *pair; pair++)
        if (!add_parameter(request, *pair, error))
            return false;
    return parse_scope(request, error);
}

void request_clear(Request *request)
{
    if (!request->session)
        return;
    keeper_end_turn(request->session->keeper);
    g_array_unref(request->zooms);
    g_hash_table_unref(request->parameters);
    g_ptr_array_unref(request->no_values);
}

const GPtrArray *request_texts(const Request *request, const char *name)
{
    const GPtrArray *values = g_hash_table_lookup(request->parameters, name);
    return values ? values : request->no_values;
}

const char *request_text(const Request *request, const char *name)
{
    const GPtrArray *values = request_texts(request, name);
    return values->len ? values->pdata[values->len - 1] : NULL;
}

bool request_number(const Request *request, const char *name, uint64_t most, uint64_t *value, GError **error)
{
    const char *text = request_text(request, name);
    guint64 number = *value;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, most, &number, NULL))
        return fail_usage(error, "%s needs a number from 0 to %" PRIu64 ", not '%s'", name, most, text);
    *value = number;
    return true;
}

bool request_page(const Request *request, uint64_t *first, uint64_t *count, GError **error)
{
    enum { USUAL_PAGE = 100, LARGEST_PAGE = 10000 };
    *first = 0;
    *count = USUAL_PAGE;
    return request_number(request, "first", UINT32_MAX, first, error) &&
           request_number(request, "count", LARGEST_PAGE, count, error);
}

bool request_flag(const Request *request, const char *name)
{
    return g_strcmp0(request_text(request, name), "1") == 0;
}

Answer *request_answer(Request *request, Question question, GError **error)
{
    question.zooms = request->zooms;
    if (!question.options)
        question.options = &request->session->options;
    return explorer_ask(&request->session->explorer, &question, error);
}

static char *scoped(const Request *request, const char *key)
{
    GString *whole = g_string_new(NULL);
    g_string_printf(whole, "%u %u ", request->event, request->zooms->len);
    for (size_t i = 0; i < request->zooms->len; i++) {
        const Zoom *zoom = &g_array_index(request->zooms, Zoom, i);
        const char *text = zoom->text ? zoom->text : "";
        g_string_append_printf(whole, "%d %zu:%s", zoom->kind, strlen(text), text);
    }
    return g_string_free(g_string_append(whole, key), FALSE);
}

void *request_recall(Request *request, const char *key)
{
    g_autofree char *whole_key = scoped(request, key);
    return keeper_recall(request->session->keeper, whole_key);
}

void *request_keep(Request *request, const char *key, void *value, GDestroyNotify free)
{
    g_autofree char *whole_key = scoped(request, key);
    if (value)
        keeper_add(request->session->keeper, whole_key, value, free);
    return value;
}

Answer *request_samples(const Request *request, bool with_sites, GError **error)
{
    Request any = *request;
    any.event = EVERY_EVENT;
    const char *key = with_sites ? "samples with sites" : "samples";
    Answer *kept = request_recall(&any, key);
    Session *session = request->session;
    /* Only what was asked matters of an origin, so no samples are selected for it. */
    const Answer origin = {session->options, request->zooms, .query = session->query};
    return kept ? kept
                : request_keep(&any, key, call_stacks_ask(&session->explorer, &origin, with_sites, error),
                               (GDestroyNotify)answer_free);
}

/* NULL where none would serve the answer. */
static StackIndex *index_for(const Request *request, const Answer *answer, bool with_sites)
{
    Session *session = request->session;
    if (!stack_index_suits(answer) || session->whole->selection->origins)
        return NULL;
    void *key = GUINT_TO_POINTER(2 * request->event + with_sites);
    StackIndex *index = g_hash_table_lookup(session->indexes, key);
    if (index && stack_index_is_current(index, answer))
        return index;
    const Answer origin = {session->options, .query = session->query};
    g_autoptr(Answer) whole = call_stacks_ask(&session->explorer, &origin, with_sites, NULL);
    if (!whole)
        return NULL;
    index = stack_index_new(whole, request->event);
    g_hash_table_insert(session->indexes, key, index);
    return index;
}

const CallStacks *request_stacks(Request *request, bool with_sites, GError **error)
{
    const char *key = with_sites ? "stacks with sites" : "stacks";
    const CallStacks *kept = request_recall(request, key);
    Answer *answer = kept ? NULL : request_samples(request, with_sites, error);
    if (!answer)
        return kept;
    StackIndex *index = index_for(request, answer, with_sites);
    CallStacks *narrowed = index ? stack_index_narrow(index, answer) : NULL;
    return narrowed ? request_keep(request, key, narrowed, (GDestroyNotify)narrowed_stacks_free)
                    : request_keep(request, key, call_stacks_of(answer, request->event),
                                   (GDestroyNotify)call_stacks_free);
}
