/* The cost of each site, and of the calls from it to each function.
 *
 * Readers of such a graph take the calls to a function for its inclusive cost. For that to be right, a sample
 * counts only for the outermost call to each function in its stack; and where a stack starts in a function
 * that is called elsewhere, it is called from NO_SITE. */
#pragma once

#include "base/sort.h"
#include "export/sites.h"

#define NO_SITE UINT32_MAX

typedef struct {
    uint32_t width;  /* how many events there are, and so costs of each site and call */
    Cost *self;      /* by site */
    SortItem *calls; /* in order: the pair of a site and a function, and a record of `call_costs` */
    uint32_t call_count;
    Interner call_costs;
} CallCosts;

CallCosts call_costs_new(const Sites *sites, const uint32_t *function_of_site, uint32_t function_count);
void call_costs_clear(CallCosts *costs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallCosts, call_costs_clear)

static inline Cost *call_costs_of(const CallCosts *costs, uint32_t record)
{
    return (Cost *)((uint64_t *)interner_record(&costs->call_costs, record) + 1);
}
