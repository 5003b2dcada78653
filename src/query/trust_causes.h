/* The words for each cause of a shortfall, and for its remedy. Each function fills in only those of a
 * TrustCause, and `is_fault`. */
#pragma once

#include "perfdata/event.h"
#include "query/trust.h"
#include "unwind/stack_end.h"

TrustCause cause_of_overflow(void);
TrustCause cause_of_damage(void);

/* For an address in `object` that has no symbol. */
TrustCause cause_of_no_name(const SharedObject *object);

/* For a stack that stops short in `object`. */
TrustCause cause_of_stack_end(StackEnd end, const SharedObject *object, const EventList *events);
