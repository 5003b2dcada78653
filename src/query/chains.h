/* An event's stacks, as far as a query can tell them apart.
 *
 * Stacks that differ only in addresses within the same functions become one chain, so all that follows
 * (inclusive costs, call graphs, folded stacks) has far less to go through.
 *
 * A chain's frames have consecutive numbers, and are stored in pages. Chains share the full pages of the
 * callers that they have in common, so a deep stack takes little more memory than a shallow one. */
#pragma once

#include "query/grouping.h"

/* What a chain keeps of a frame. */
typedef struct {
    uint32_t frame_class; /* in the grouping of the rows; NO_CLASS if it counts for none */
    uint32_t name;        /* a frame class in the grouping of the names; 0 without one */
    uint32_t branch;      /* the flags of a branch's location; else 0 */
    bool is_inferred;
} Label;

/* A stack of labels, as a node is a stack of locations. Its caller has a lower index. */
typedef struct {
    uint32_t caller, label, depth;
} Path;

typedef struct {
    uint32_t context_class;
    uint32_t sampled_class; /* the frame class that has its self cost */
    uint32_t path, depth;
    uint32_t first; /* the number of its outermost frame, which starts a page */
    Cost cost;
} Chain;

enum { CHAIN_PAGE = 64 };

typedef struct {
    Chain *chains;
    Label *labels;
    Path *paths;
    uint32_t *frames; /* indexes into `labels`; NULL until they are spelt out */
    uint32_t *pages;  /* where each starts in `frames` */
    size_t frame_room, page_count;
    uint32_t count, label_count, path_count;
} Chains;

/* `names` may be NULL. */
Chains *chains_new(const Grouping *rows, const Grouping *names, uint32_t event);
/* The same in two steps, for callers that may not need the frames. Spelling them out again does nothing. */
Chains *chains_trace(const Grouping *rows, const Grouping *names, uint32_t event);
void chains_spell_out(Chains *chains);
/* The first step, which also notes the chain of each of the event's rows, unless `chain_of_row` is NULL. */
Chains *chains_trace_rows(const Grouping *rows, const Grouping *names, uint32_t event,
                          uint32_t *chain_of_row);

void chains_free(Chains *chains);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chains, chains_free)

/* The rest of the frame's page lies around it. */
static inline const uint32_t *chains_frame(const Chains *chains, uint32_t number)
{
    return &chains->frames[chains->pages[number / CHAIN_PAGE] + number % CHAIN_PAGE];
}

static inline Label chain_label(const Chains *chains, const Chain *chain, uint32_t level)
{
    return chains->labels[*chains_frame(chains, chain->first + level)];
}
