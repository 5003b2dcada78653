/* What a route is written with. A route answers one kind of the page's questions, as JSON.
 *
 * Routes are rows of the table in web/routes.c. They run one at a time, and know nothing of HTTP. Every
 * request has the filter stack (`z`, repeated) and an event (`event`); its other parameters are the route's
 * own. */
#pragma once

#include "base/error.h"
#include "query/call_stacks.h"
#include "web/session.h"

#define EVERY_EVENT UINT32_MAX

typedef struct {
    Session *session;
    GArray *zooms;
    uint32_t event; /* one of the recording's; a copy has EVERY_EVENT to keep what serves them all */

    GHashTable *parameters; /* for each name, a GPtrArray of its values */
    GPtrArray *no_values;

} Request;

/* Writes the members of an object. `fail_usage` is for a malformed request, `fail` for one without a result.
 */
typedef bool Route(Request *request, Json *json, GError **error);

/* `parameters` is what follows the "?" of a URL. Start with `g_auto(Request) request = {0}`. */
bool request_parse(Request *request, Session *session, const char *parameters, GError **error);
void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* NULL if it is absent. Like all of a request's texts, it goes with the request: copy what is to be kept. */
const char *request_text(const Request *request, const char *name);

/* Every value of a repeated parameter; never NULL. */
const GPtrArray *request_texts(const Request *request, const char *name);

/* Leaves `*value` as it is if the parameter is absent. */
bool request_number(const Request *request, const char *name, uint64_t most, uint64_t *value, GError **error);

/* The rows that `first` and `count` ask for: by default, the first hundred. */
bool request_page(const Request *request, uint64_t *first, uint64_t *count, GError **error);

/* Whether it is "1". */
bool request_flag(const Request *request, const char *name);

/* Fills in the question's zooms, and the command line's options if it has none. To be freed. */
Answer *request_answer(Request *request, Question question, GError **error);

/* What was built for the last few requests, or NULL. The zooms and the event are part of the key already.
 * A value lasts until the request ends, and may borrow from those that the request had before it. */
void *request_recall(Request *request, const char *key);

/* Takes `value` over, and returns it. NULL is not kept. */
void *request_keep(Request *request, const char *key, void *value, GDestroyNotify free);

/* These are kept. The first is the cheapest answer with the samples that the zooms leave; it has no report.
 */
Answer *request_samples(const Request *request, bool with_sites, GError **error);
const CallStacks *request_stacks(Request *request, bool with_sites, GError **error);

/* As [samples, period]. */
void json_cost(Json *json, const char *key, Cost cost);

/* As {name, symbol, dso, inlined, kernel}. */
void json_function(Json *json, const char *key, const CallStacks *stacks, uint32_t function, NameStyle names);

/* The same for a frame's function, shown as `name`. */
void json_frame(Json *json, const char *key, const Frame *frame, const char *name);
