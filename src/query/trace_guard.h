/* Keeps from libtraceevent what it would not survive.
 *
 * It trusts formats and payloads: it follows null pointers in an expression that is cut short, divides by
 * zero, and reads as many bytes as a field says. */
#pragma once

#include "base/cursor.h"

#include <event-parse.h>
#include <glib.h>

/* Adds the event that a format describes. NULL if the library cannot follow all of it. */
struct tep_event *trace_parse(struct tep_handle *library, const GString *format);

/* Whether `trace_parse` would succeed. A child process finds out, since some formats crash the parser. */
bool trace_guard_parses(struct tep_handle *library, const GString *format);

typedef struct {
    struct tep_event *event;
    Bytes payload;
    bool swapped;

    /* The value of an expression that was found safe. */
    uint64_t (*evaluate)(void *context, struct tep_print_arg *expression);
    void *context;
} TraceGuard;

/* Whether an expression can be evaluated on this payload. Also binds the expression's fields to the event's,
 * so that it can be evaluated under any other event. */
bool trace_guard_allows(const TraceGuard *guard, struct tep_print_arg *expression);
