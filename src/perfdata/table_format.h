/* What the writer and the reader of a samples table agree on; see docs/samples.md. */
#pragma once

/* In the order in which they are written. */
typedef enum {
    TABLE_TIME,
    TABLE_HOST,
    TABLE_COMM,
    TABLE_PID,
    TABLE_TID,
    TABLE_CPU,
    TABLE_EVENT,
    TABLE_COST,
    TABLE_SAMPLES,
    TABLE_BUILD_IDS,
    TABLE_OFFSETS,
    TABLE_OBJECTS,
    TABLE_NAMES,
    TABLE_SYMBOL_OFFSETS,
    TABLE_MARKS,
    TABLE_STACK_END,
    TABLE_LAST_COMM,
    TABLE_PROCESS_COMM,
    TABLE_EVENT_INDEX,
    TABLE_EVENT_GROUP,
    TABLE_COLUMNS
} TableColumn;

/* The columns that hold the stack, from TABLE_BUILD_IDS on. */
enum { TABLE_LISTS = TABLE_MARKS - TABLE_BUILD_IDS + 1 };

static inline const char *table_title(TableColumn column)
{
    return (const char *const[TABLE_COLUMNS]){
        "time",  "host",      "comm",      "pid",          "tid",         "cpu",         "event",
        "cost",  "samples",   "build_ids", "offsets",      "objects",     "names",       "symbol_offsets",
        "marks", "stack_end", "last_comm", "process_comm", "event_index", "event_group",
    }[column];
}

/* A mark's first letter, by CpuMode; and the letters that may follow it, by their MARK_ bits. */
#define TABLE_MODE_LETTERS "?kuhgG"
#define TABLE_MARK_LETTERS "cinj"
enum { MARK_CALLER = 1, MARK_INFERRED = 2, MARK_UNPLACED = 4, MARK_JIT = 8 };
enum { MARK_NO_OFFSET = 16 }; /* never written: the line has no offsets */

/* A kernel is at another address after each boot, so its offsets count from this symbol. */
#define TABLE_KERNEL_START "_text"

enum { TABLE_MOST_FRAMES = 16384, TABLE_MOST_LINE_BYTES = 64 << 20, TABLE_STACK_ENDS = 11 };

/* By StackEnd. The first is for a line that does not say, and the last for one without a stack. */
static inline const char *table_stack_end(unsigned end)
{
    return (const char *const[TABLE_STACK_ENDS]){
        "",         "complete",    "dump_too_short", "not_dumped",       "no_rule", "broken",
        "switched", "unsupported", "too_deep",       "no_frame_pointer", "none",
    }[end];
}
