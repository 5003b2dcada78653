#include "web/routes.h"

static const struct {
    const char *name;
    Route *route;
} routes[] = {
    {"annotate", route_annotate},
    {"calls", route_calls},
    {"chart", route_chart},
    {"diff", route_diff},
    {"diff-flame", route_diff_flame},
    {"diff-matches", route_diff_matches},
    {"fields", route_fields},
    {"flame", route_flame},
    {"functions", route_functions},
    {"markers", route_markers},
    {"matches", route_matches},
    {"report", route_report},
    {"summary", route_summary},
    {"timeline", route_timeline},
    {"trail", route_trail},
    {"tree", route_tree},
    {"tree-search", route_tree_search},
    {"types", route_types},
    {"uses", route_uses},
};

static Route *find_route(const char *target)
{
    g_autofree char *name = g_strndup(target, strcspn(target, "?"));
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (g_str_equal(name, routes[i].name))
            return routes[i].route;
    return NULL;
}

bool session_has_route(const char *target)
{
    return find_route(target);
}

bool session_answer(Session *session, const char *target, GString *json, GError **error)
{
    Route *route = find_route(target);
    if (!route)
        return fail_usage(error, "there is no such query");
    const char *mark = strchr(target, '?');
    g_auto(Request) request = {0};
    if (!request_parse(&request, session, mark ? mark + 1 : "", error))
        return false;
    const size_t start = json->len;
    Json writer = {.text = json};
    json_begin_object(&writer, NULL);
    if (!route(&request, &writer, error)) {
        g_string_truncate(json, start);
        return false;
    }
    json_end_object(&writer);
    return true;
}
