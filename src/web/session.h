/* One recording, open for the page's questions. The server and the HTML export both ask through it. */
#pragma once

#include "annotate/listing.h"
#include "base/json.h"
#include "query/diff_outline.h"
#include "query/trust.h"
#include "web/keeper.h"

typedef struct {
    /* These are set before `session_open`. */
    Explorer explorer;
    QueryOptions options; /* the command line's */
    NameStyle names;
    ListingOptions listing;
    DisassemblyOptions code;
    void (*describe)(Json *json, const char *key, const Trust *trust); /* as `hotlens info` does */

    /* For a diff, whose AFTER is the session's recording; `before` is NULL otherwise. Nothing is owned. */
    Explorer *before;
    Question diff_question;
    DiffOptions diff_options;
    DiffOrder diff_order;

    Query *query;         /* of `options` */
    Answer *whole;        /* the samples that the command line's filters leave */
    uint32_t first_event; /* that has any of them */
    Trust trust;          /* of the loaded profile */
    Keeper *keeper;       /* see `request_keep` */
    GHashTable *indexes;  /* a StackIndex by twice the event, plus one with sites; each made on first use */
} Session;

/* Loads the profile, with all that the first views need. */
bool session_open(Session *session, GError **error);
/* Builds and keeps the stacks that most views start from. */
void session_index_stacks(Session *session);

void session_clear(Session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

/* `target` is "NAME?PARAMETERS", escaped as in a URL. Appends an object to `json`, or nothing on failure. */
bool session_answer(Session *session, const char *target, GString *json, GError **error);

/* Whether `target` names a route. */
bool session_has_route(const char *target);
