#include "web/session.h"

#include "query/stack_index.h"
#include "web/route.h"

enum { MOST_KEPT = 12 };

/* The cheapest answer that loads what the first views need. */
static Answer *select_whole(Session *session, GError **error)
{
    QueryOptions options = {.sort = object_key->name,
                            .children = SWITCH_OFF,
                            .inlines = session->options.inlines,
                            .branch_stack = SWITCH_OFF,
                            .memory = session->options.memory,
                            .graphs.mode = GRAPH_NONE,
                            .filter = session->options.filter};
    options.filter.parent = session->query->options.filter.parent;
    const Question question = {&options, .also = {.stacks = true, .moments = true}};
    return explorer_ask(&session->explorer, &question, error);
}

bool session_open(Session *session, GError **error)
{
    session->keeper = keeper_new(MOST_KEPT);
    session->indexes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)stack_index_free);
    session->options.filter.is_relative = true;
    session->query = query_new(session->explorer.recording, &session->options, error);
    if (!session->query)
        return false;
    session->whole = select_whole(session, error);
    if (!session->whole)
        return false;
    session->trust = trust_assess(session->whole->selection->whole->profile, TRUST_FULL);
    const Profile *profile = &session->whole->selection->profile;
    for (uint32_t i = profile->event_count; i-- > 0;)
        if (profile->events[i].total.samples)
            session->first_event = i;
    return true;
}

void session_index_stacks(Session *session)
{
    g_auto(Request) request = {0};
    /* A view that needs them meets the same failure, and shows it. */
    if (request_parse(&request, session, "", NULL))
        request_stacks(&request, false, NULL);
}

void session_clear(Session *session)
{
    if (session->whole)
        trust_clear(&session->trust);
    g_clear_pointer(&session->keeper, keeper_free);
    g_clear_pointer(&session->indexes, g_hash_table_unref);
    g_clear_pointer(&session->whole, answer_free);
    g_clear_pointer(&session->query, query_free);
    explorer_clear(&session->explorer);
}
