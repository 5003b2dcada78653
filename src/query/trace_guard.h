/* libtraceevent trusts a format and its payloads: it divides by zero, and reads as many bytes as a field
 * says. This goes through a parsed expression first, and refuses those that it would not survive. */
#pragma once

#include "base/cursor.h"

#include <event-parse.h>

typedef struct {
    struct tep_event *event;
    Bytes payload;
    bool swapped;

    /* The value of an expression that was found safe. */
    uint64_t (*evaluate)(void *context, const struct tep_print_arg *expression);
    void *context;
} TraceGuard;

/* Also binds the expression's fields to the event's, so that it can be evaluated under any other event. */
bool trace_guard_allows(const TraceGuard *guard, struct tep_print_arg *expression);
