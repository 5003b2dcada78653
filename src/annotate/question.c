#include "annotate/question.h"

#include "annotate/data_types.h"

Question annotate_question(const Recording *recording, const QueryOptions *asked, const GArray *zooms,
                           QueryOptions *options)
{
    /* The key that needs the least to be loaded. */
    *options = (QueryOptions){.sort = "dso",
                              .children = SWITCH_OFF,
                              .inlines = asked->inlines,
                              .branch_stack = SWITCH_OFF,
                              .graphs.mode = GRAPH_NONE,
                              .filter = asked->filter};
    const bool has_branches = event_list_fields(&recording->header.events) & PERF_SAMPLE_BRANCH_STACK;
    return (Question){options, zooms, .also = {.stacks = true, .blocks = has_branches},
                      .without_report = true};
}

Question type_question(const Recording *recording, const QueryOptions *asked, const GArray *zooms,
                       QueryOptions *options)
{
    Question question = annotate_question(recording, asked, zooms, options);
    options->filter.is_relative = true;
    question.also = (LoadNeeds){0};
    type_profile_add_needs(recording, &question.also);
    return question;
}
