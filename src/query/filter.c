#include "query/filter.h"

#include "perfdata/topology.h"
#include "query/frame_test.h"

const FilterRule *filter_rule(const Filter *filter, FrameAction action)
{
    for (size_t i = 0; i < filter_rule_count(filter); i++)
        if (filter_rule_at(filter, i)->action == action)
            return filter_rule_at(filter, i);
    return NULL;
}

const char *filter_only_name(const Filter *filter, FrameTestKind kind)
{
    for (size_t i = 0; i < filter_rule_count(filter); i++) {
        const FilterRule *rule = filter_rule_at(filter, i);
        if (rule->action == RULE_ROWS && rule->test.kind == kind && !rule->test.texts[1])
            return rule->test.texts[0];
    }
    return NULL;
}

bool filter_needs_inlines(const Filter *filter)
{
    for (size_t i = 0; i < filter_rule_count(filter); i++)
        if (filter_rule_at(filter, i)->action != RULE_ROWS)
            return true;
    return filter->parent;
}

static bool require(uint64_t recorded, uint64_t fields, const char *label, const char *record_option,
                    GError **error)
{
    return recorded & fields || fail(error, "this recording has no data for %s; record with `perf record %s`",
                                     label, record_option);
}

static bool check_rules(const Filter *filter, uint64_t recorded, GError **error)
{
    for (size_t i = 0; i < filter_rule_count(filter); i++) {
        const FilterRule *rule = filter_rule_at(filter, i);
        if (!frame_test_check(&rule->test, error) ||
            (rule->action != RULE_ROWS && !rule->suits_flat &&
             !require(recorded, STACK_FIELDS, rule->test.label, "-g", error)))
            return false;
    }
    const FrameTest parent = {TEST_FUNCTION_REGEX, (char *[]){(char *)filter->parent, NULL}, "--parent"};
    return !filter->parent ||
           (frame_test_check(&parent, error) && require(recorded, STACK_FIELDS, parent.label, "-g", error));
}

bool filter_add_needs(const Filter *filter, const Recording *recording, LoadNeeds *needs, GError **error)
{
    const uint64_t recorded = event_list_fields(&recording->header.events);
    if ((filter->cpus && !require(recorded, PERF_SAMPLE_CPU, "--cpu", "--sample-cpu", error)) ||
        (filter->sockets && !require(recorded, PERF_SAMPLE_CPU, "--socket-filter", "--sample-cpu", error)) ||
        (filter->times && !require(recorded, PERF_SAMPLE_TIME, "--time", "--timestamp", error)))
        return false;
    if (filter->sockets && topology_socket_of(&recording->header, 0) == NO_SOCKET)
        return fail(error, "this recording does not say which socket a CPU is in; use --cpu");
    needs->columns |=
        (filter->comms ? COLUMN_BIT(COLUMN_COMM) : 0) | (filter->hosts ? COLUMN_BIT(COLUMN_HOST) : 0) |
        (filter->pids ? COLUMN_BIT(COLUMN_PID) : 0) | (filter->tids ? COLUMN_BIT(COLUMN_TID) : 0) |
        (filter->times ? COLUMN_BIT(COLUMN_TIME) : 0) |
        (filter->cpus || filter->sockets ? COLUMN_BIT(COLUMN_CPU) : 0);
    if (needs->branch_history && filter_needs_inlines(filter))
        return fail_usage(error,
                          "filters on stacks would take branches for calls; leave out the branch history");
    if (needs->counting == COUNT_BRANCHES && filter_needs_inlines(filter))
        return fail_usage(error, "branch records have no stacks to filter; add --no-branch-stack");
    if (needs->counting == COUNT_BLOCKS && filter_needs_inlines(filter))
        return fail_usage(error, "blocks have no stacks to filter; leave out --total-cycles");
    needs->stacks |= filter_needs_inlines(filter);
    return check_rules(filter, recorded, error);
}
