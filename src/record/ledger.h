/* The side-band records of a live recording, without those that no sample can need any more.
 *
 * A record goes when its thread has ended and left no sample, or when a later record replaced it before the
 * oldest sample. A parent's records stay for as long as a child that inherited them does. */
#pragma once

#include "perfdata/format.h"

#include <glib.h>

typedef struct Ledger Ledger;

Ledger *ledger_new(void);
void ledger_free(Ledger *ledger);

/* Copies a record from the kernel, if it is of a kind that matters. */
void ledger_add(Ledger *ledger, const Record *record, uint64_t time);

typedef struct {
    GHashTable *sampled; /* the ids of the threads and processes that have samples */
    uint64_t settled;    /* all records before this time have arrived */
    uint64_t oldest;     /* no sample is older, or will be */
} LedgerNeeds;

void ledger_prune(Ledger *ledger, const LedgerNeeds *needs);

/* Appends the records as they came. */
void ledger_write(const Ledger *ledger, GString *to);
