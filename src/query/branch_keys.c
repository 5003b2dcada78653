/* The keys of branch records. A row's own frame is the branch's target, and its source is a column. */
#include "perfdata/branch.h"
#include "query/code_keys.h"

#include <linux/perf_event.h>

/* The data of these keys points to the code key that they stand for. */
static KeyValue of_target(const Key *key, const KeyScope *scope, const Frame *frame)
{
    const Key *plain = *(const Key *const *)key->data;
    return plain->of_frame(plain, scope, frame);
}

static KeyValue of_source(const Key *key, const KeyScope *scope, uint32_t context)
{
    return of_target(key, scope, frame_in_column(scope, context, COLUMN_BRANCH_SOURCE));
}

static uint64_t flags_of(const KeyScope *scope, uint32_t context)
{
    return profile_column(scope->profile, context, COLUMN_BRANCH_FLAGS);
}

static KeyValue prediction_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    const uint64_t flags = flags_of(scope, context);
    return (KeyValue){.text = flags & BRANCH_PREDICTED ? "N" : flags & BRANCH_MISPREDICTED ? "Y" : "N/A"};
}

static KeyValue abort_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return (KeyValue){.text = flags_of(scope, context) & BRANCH_ABORTS ? "A" : "."};
}

static KeyValue transaction_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return (KeyValue){.text = flags_of(scope, context) & BRANCH_IN_TRANSACTION ? "T" : "."};
}

static void format_cycles(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    if (value.number)
        key_format_number(to, key, value, names);
    else
        g_string_append_c(to, '-');
}

/* A function's first byte is its bare name. */
static void format_address(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    (value.number ? key_format_offset : key_format_symbol)(to, key, value, names);
}

#define BRANCHES .requirement = {PERF_SAMPLE_BRANCH_STACK, "-b"}
#define SOURCE(key)                                                                                          \
    .of_context = of_source, .data = &(key), .columns = COLUMN_BIT(COLUMN_BRANCH_SOURCE), BRANCHES
#define TARGET(key) .of_frame = of_target, .data = &(key), BRANCHES
#define FLAG .format = key_format_text, .columns = COLUMN_BIT(COLUMN_BRANCH_FLAGS), BRANCHES

const Key branch_keys[] = {
    {"dso_from", "Source Shared Object", SOURCE(object_key), .format = key_format_text},
    {"dso_to", "Target Shared Object", TARGET(object_key), .format = key_format_text},
    {"symbol_from", "Source Symbol", SOURCE(symbol_key), .format = key_format_symbol, .has_mark = true},
    {"symbol_to", "Target Symbol", TARGET(symbol_key), .format = key_format_symbol, .has_mark = true},
    {"mispredict", "Branch Mispredicted", prediction_of, FLAG},
    {"abort", "Transaction abort", abort_of, FLAG},
    {"in_tx", "Branch in transaction", transaction_of, FLAG},
    {"cycles", "Basic Block Cycles", NUMBER_IN(COLUMN_BRANCH_CYCLES), .format = format_cycles,
     .descending = true, .is_number = true, BRANCHES},
    {"srcline_from", "From Source:Line", SOURCE(line_key), .format = key_format_line, .needs_lines = true},
    {"srcline_to", "To Source:Line", TARGET(line_key), .format = key_format_line, .needs_lines = true},
    {"addr_from", "Source Address", SOURCE(offset_key), .format = format_address, .has_mark = true},
    {"addr_to", "Target Address", TARGET(offset_key), .format = format_address, .has_mark = true},
    {0},
};
