#include "query/stack_index.h"

struct StackIndex {
    CallStacks *stacks;
    uint32_t *chain_of_row;
};

typedef struct {
    CallStacks stacks;
    StackIndex *index;
    Grouping functions, sites;
    Chains chains;
} Narrowed;

bool stack_index_suits(const Answer *answer)
{
    const Filter *filter = &answer->query->options.filter;
    for (size_t i = 0; i < filter_rule_count(filter); i++)
        if (filter_rule_at(filter, i)->action != RULE_FOCUS &&
            filter_rule_at(filter, i)->action != RULE_IGNORE)
            return false;
    return answer->selection->profile.moments && !filter->hides_unnamed && !filter->max_stack &&
           !filter->parent;
}

StackIndex *stack_index_new(Answer *whole, uint32_t event)
{
    StackIndex *index = g_rc_box_new(StackIndex);
    index->chain_of_row = g_new(uint32_t, whole->selection->profile.row_count);
    index->stacks = call_stacks_of_rows(whole, event, index->chain_of_row);
    return index;
}

static void index_clear(void *pointer)
{
    StackIndex *index = pointer;
    call_stacks_free(index->stacks);
    g_free(index->chain_of_row);
}

void stack_index_free(StackIndex *index)
{
    g_rc_box_release_full(index, index_clear);
}

bool stack_index_is_current(const StackIndex *index, const Answer *answer)
{
    return index->stacks->answer->loaded == answer->loaded;
}

/* Leaves in `chains` those that have samples in the selection. */
static void add_up_chains(Chains *chains, const StackIndex *index, const Selection *selection)
{
    const Profile *profile = &selection->profile;
    g_autofree Cost *costs = g_new0(Cost, chains->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < profile->row_count; i++) {
        if (profile_column(profile, profile->rows[i].context, COLUMN_EVENT) != index->stacks->event)
            continue;
        Cost *cost = &costs[index->chain_of_row[selection->origins[i]]];
        count += !cost->samples;
        cost_add(cost, profile->rows[i].cost);
    }
    const Chain *all = chains->chains;
    const uint32_t total = chains->count;
    chains->chains = g_new(Chain, count + 1);
    chains->count = 0;
    for (uint32_t i = 0; i < total; i++) {
        chains->chains[chains->count] = all[i];
        chains->chains[chains->count].cost = costs[i];
        chains->count += costs[i].samples != 0;
    }
}

/* The frames and contexts, and so their classes, are those of the whole. */
static Grouping *borrow_grouping(Grouping *to, const Grouping *whole, const Selection *selection)
{
    if (!whole)
        return NULL;
    *to = *whole;
    to->selection = selection;
    to->profile = &selection->profile;
    return to;
}

CallStacks *stack_index_narrow(StackIndex *index, Answer *answer)
{
    const CallStacks *whole = index->stacks;
    const Selection *selection = answer->selection;
    if (selection->whole != whole->answer->selection->whole)
        return NULL;
    Narrowed *narrowed = g_new(Narrowed, 1);
    *narrowed = (Narrowed){*whole, g_rc_box_acquire(index), .chains = *whole->chains};
    CallStacks *stacks = &narrowed->stacks;
    stacks->answer = answer_share(answer);
    stacks->base = selection->bases[stacks->event];
    stacks->functions = borrow_grouping(&narrowed->functions, whole->functions, selection);
    stacks->sites = borrow_grouping(&narrowed->sites, whole->sites, selection);
    stacks->chains = &narrowed->chains;
    if (selection->origins)
        add_up_chains(stacks->chains, index, selection);
    return stacks;
}

void narrowed_stacks_free(CallStacks *stacks)
{
    Narrowed *narrowed = (Narrowed *)stacks;
    if (narrowed->chains.chains != narrowed->index->stacks->chains->chains)
        g_free(narrowed->chains.chains);
    answer_free(stacks->answer);
    stack_index_free(narrowed->index);
    g_free(narrowed);
}
