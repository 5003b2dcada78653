/* Which fields `script` prints for each event: perf's defaults, as -F changes them. */
#pragma once

#include "perfdata/recording.h"

enum {
    SHOW_COMM = 1 << 0,
    SHOW_PID = 1 << 1,
    SHOW_TID = 1 << 2,
    SHOW_CPU = 1 << 3,
    SHOW_MISC = 1 << 4,
    SHOW_TIME = 1 << 5,
    SHOW_PERIOD = 1 << 6,
    SHOW_EVENT = 1 << 7,
    SHOW_TRACE = 1 << 8,
    SHOW_ADDRESS = 1 << 9,
    SHOW_DATA_SOURCE = 1 << 10,
    SHOW_WEIGHT = 1 << 11,
    SHOW_LATENCY = 1 << 12,
    SHOW_IP = 1 << 13,
    SHOW_SYMBOL = 1 << 14,
    SHOW_SYMBOL_OFFSET = 1 << 15,
    SHOW_OBJECT = 1 << 16,
    SHOW_OBJECT_OFFSET = 1 << 17,
    SHOW_LINE = 1 << 18,
    SHOW_INTERRUPT_REGISTERS = 1 << 19,
    SHOW_USER_REGISTERS = 1 << 20,
    SHOW_BRANCHES = 1 << 21,
    SHOW_BRANCH_SYMBOLS = 1 << 22,
    SHOW_BRANCH_OFFSETS = 1 << 23,
    SHOW_PHYSICAL_ADDRESS = 1 << 24,
    SHOW_DATA_PAGE_SIZE = 1 << 25,
    SHOW_CODE_PAGE_SIZE = 1 << 26,

    /* These follow from the event. */
    SHOW_STACK = 1 << 27,
    SHOW_CALL_ADDRESSES = 1 << 28, /* the user's callers were not recorded as return addresses */
};

/* A samples table and a merge are printed from their profile, which has fewer fields than a record. */
static inline bool script_reads_records(const Recording *recording)
{
    return !recording->table && !recording->parts;
}

/* Returns the SHOW_ bits of each event. `lists` are the arguments of -F, or NULL. */
uint32_t *script_fields_choose(const Recording *recording, const GPtrArray *lists, bool with_stacks,
                               GError **error);

/* The names that -F takes, between commas. */
char *script_field_names(void);
