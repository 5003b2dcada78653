/* The keys of what the processor measured about the sampled instruction: its latencies, and how its
 * transaction ended. */
#include "query/keys.h"

#include <linux/perf_event.h>

static void format_transaction(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    /* By their PERF_TXN_ bits. */
    static const char *const flags[] = {"EL", "TX", "SYNC", "ASYNC", "RETRY", "CON", "CAP-WRITE", "CAP-READ"};
    const size_t start = to->len;
    for (size_t bit = 0; bit < G_N_ELEMENTS(flags); bit++)
        if (value.number >> bit & 1)
            g_string_append_printf(to, "%s ", flags[bit]);
    if (value.number && !(value.number & (PERF_TXN_SYNC | PERF_TXN_ASYNC)))
        g_string_append(to, "NEITHER ");
    if (value.number >> PERF_TXN_ABORT_SHIFT)
        g_string_append_printf(to, ":%x ", (unsigned)(value.number >> PERF_TXN_ABORT_SHIFT));
    g_string_truncate(to, to->len - (to->len > start));
}

#define WEIGHT(column)                                                                                       \
    NUMBER_IN(column), .format = key_format_number, .descending = true, .is_number = true,                   \
                       .requirement = WEIGHT_REQUIREMENT

/* The third weight is a pipeline stage's cycles on powerpc, and the retire latency on x86. */
const Key weight_keys[] = {
    {"local_weight", "Local Weight", WEIGHT(COLUMN_WEIGHT1)},
    {"weight", "Weight", WEIGHT(COLUMN_WEIGHT1), .times_samples = true},
    {"transaction", "Transaction", NUMBER_IN(COLUMN_TRANSACTION), .format = format_transaction,
     .descending = true, .requirement = {PERF_SAMPLE_TRANSACTION, "--transaction"}},
    {"local_ins_lat", "Local INSTR Latency", WEIGHT(COLUMN_WEIGHT2)},
    {"ins_lat", "INSTR Latency", WEIGHT(COLUMN_WEIGHT2), .times_samples = true},
    {"local_p_stage_cyc", "Local Pipeline Stage Cycle", WEIGHT(COLUMN_WEIGHT3)},
    {"p_stage_cyc", "Pipeline Stage Cycle", WEIGHT(COLUMN_WEIGHT3), .times_samples = true},
    {"local_retire_lat", "Local Retire Latency", WEIGHT(COLUMN_WEIGHT3)},
    {"retire_lat", "Retire Latency", WEIGHT(COLUMN_WEIGHT3), .times_samples = true},
    {0},
};
