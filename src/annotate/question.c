#include "annotate/question.h"

Question annotate_question(const Recording *recording, const QueryOptions *asked, const GArray *zooms,
                           QueryOptions *options)
{
    /* Nobody looks at the answer's table, so it gets the cheapest key. */
    *options = (QueryOptions){.sort = "dso",
                              .children = SWITCH_OFF,
                              .inlines = asked->inlines,
                              .branch_stack = SWITCH_OFF,
                              .graphs.mode = GRAPH_NONE,
                              .filter = asked->filter};
    const bool has_branches = event_list_fields(&recording->header.events) & PERF_SAMPLE_BRANCH_STACK;
    return (Question){options, zooms, .also = {.stacks = true, .blocks = has_branches}};
}
