/* One event's stacks by function: what call trees (query/call_tree.h) and the callers and callees of a
 * function (query/calls.h) are read from.
 *
 * A function is known by a number, which holds for one CallStacks only. An inlined function counts as one of
 * its own, and so does all the code without a name in one shared object. */
#pragma once

#include "query/explorer.h"

typedef struct {
    Answer *answer;
    uint32_t event;
    Cost base; /* what percentages are of */
    Grouping *functions;
    Grouping *sites;        /* of calls, by source line; NULL unless they were asked for */
    Chains *chains;         /* a label's name is a site where there are sites, and else a function */
    const Frame **examples; /* for each function, its frame at the lowest address */
    uint32_t *function_of_site;
} CallStacks;

/* Whether the answer's costs for the event are those of samples with stacks. */
bool call_stacks_exist(const Answer *answer, uint32_t event);

/* The stacks behind `origin`, with its filters and zooms. */
CallStacks *call_stacks_new(Explorer *explorer, const Answer *origin, uint32_t event, bool with_sites,
                            GError **error);
/* The same in two steps, for a caller that has other uses for the samples. The answer has no report. */
Answer *call_stacks_ask(Explorer *explorer, const Answer *origin, bool with_sites, GError **error);
CallStacks *call_stacks_of(Answer *answer, uint32_t event);
/* The second step, as `chains_trace_rows` makes it. */
CallStacks *call_stacks_of_rows(Answer *answer, uint32_t event, uint32_t *chain_of_row);
/* What the first step asks, as a question `for_stacks`. */
QueryOptions call_stacks_options(const Answer *origin, bool with_sites);
/* Only what a top-down tree needs, and without an answer. */
CallStacks *call_stacks_top_down(const Selection *selection, uint32_t event);

void call_stacks_free(CallStacks *stacks);

static inline uint32_t call_stacks_function_of_label(const CallStacks *stacks, uint32_t label)
{
    const uint32_t name = stacks->chains->labels[label].name;
    return stacks->sites ? stacks->function_of_site[name] : name;
}

/* The stacks must be without sites: with them, the chains are not spelt out. */
static inline uint32_t call_stacks_function_at(const CallStacks *stacks, uint32_t frame)
{
    return call_stacks_function_of_label(stacks, *chains_frame(stacks->chains, frame));
}

/* The function of a frame from any answer on the same recording, or NO_CLASS. */
uint32_t call_stacks_find(const CallStacks *stacks, const Frame *frame);

/* The same for a function of other stacks, which may be NO_CLASS itself. */
static inline uint32_t call_stacks_match(const CallStacks *stacks, const CallStacks *other, uint32_t function)
{
    return function != NO_CLASS && other->examples[function]
               ? call_stacks_find(stacks, other->examples[function])
               : NO_CLASS;
}

/* These texts are not yet safe for a terminal. */
void call_stacks_append_function(GString *to, const CallStacks *stacks, uint32_t function, NameStyle names);
void call_stacks_append_site(GString *to, const CallStacks *stacks, uint32_t site, NameStyle names);

static inline const char *call_stacks_object(const CallStacks *stacks, uint32_t function)
{
    return stacks->examples[function]->location->object->name;
}

/* Orders the functions, or the sites, the same in every run. */
int call_stacks_compare(const Grouping *grouping, uint32_t left, uint32_t right);

typedef struct {
    bool *matches; /* for each function; to be freed */
    Cost cost;     /* of the samples with a match in their stack, each once */
} StackSearch;

/* Finds the functions whose name has the text, in any letter case. */
StackSearch call_stacks_search(const CallStacks *stacks, const char *text, NameStyle names);
