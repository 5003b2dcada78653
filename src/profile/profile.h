/* A loaded recording. Nothing in it changes after loading, so any thread may read it.
 *
 * Samples that agree on their stack, and on every column that the command asked for, are one row. Neither
 * rows nor stacks are unique, since each loading thread makes its own: always add them up. No index may
 * decide an order or reach the output, as indexes depend on the number of threads. */
#pragma once

#include "binary/binary.h"
#include "process/shared_object.h"

typedef struct {
    uint64_t samples, period;
} Cost;

static inline void cost_add(Cost *sum, Cost cost)
{
    sum->samples += cost.samples;
    sum->period += cost.period;
}

enum {
    /* The address is one byte before a return address, so it lies within the call instruction. */
    LOCATION_CALLER = 1,
    /* The frame was not recorded, but follows from the code; see profile/repair.h. */
    LOCATION_INFERRED = 2,
    /* Which call an inferred frame was making is not known, so its address is only the function's start. If
     * the function is not known either, it is address 0 of [unknown]. */
    LOCATION_UNPLACED = 4,
    /* The return address was found by following the user's frame pointers. */
    LOCATION_CHAINED = 8,
    /* No caller, but an end of a branch before the sample. It has higher flags; see profile/branch_history.h.
     */
    LOCATION_BRANCH_SOURCE = 16,
    LOCATION_BRANCH_TARGET = 32,
    LOCATION_BRANCH = LOCATION_BRANCH_SOURCE | LOCATION_BRANCH_TARGET,
};

/* A distinct place in the code. */
typedef struct {
    const SharedObject *object;
    const Symbol *symbol; /* NULL where there is none */
    uint64_t offset;      /* see binary/binary.h; the run-time address in [unknown] */
    uint64_t address;     /* the ELF file's own; equal to `offset` where that is not known */
    uint32_t flags;
    bool is_in_binary; /* the binary was found, and `address` is its own */
} Location;

/* A frame is known to be missing here, but not which. */
static inline bool location_is_unknown_caller(const Location *location)
{
    return location->flags & LOCATION_UNPLACED && !location->object->is_mapped;
}

#define NO_STACK UINT32_MAX

/* A frame and all its callers. A node's caller has a lower index. */
typedef struct {
    uint32_t caller; /* NO_STACK for the outermost frame */
    uint32_t location;
} StackNode;

/* What is known about a sample besides its stack. */
typedef enum {
    COLUMN_EVENT, /* an index into `events`; always loaded */
    COLUMN_COMM,  /* a `const char *`; equal names are one pointer */
    COLUMN_PID,   /* in a combined recording, both have the part's number above their 32 bits */
    COLUMN_TID,
    COLUMN_LAST_COMM,    /* the thread's final name */
    COLUMN_CPU,          /* see perfdata/topology.h for its socket */
    COLUMN_TIME,         /* in nanoseconds, so hardly any samples merge */
    COLUMN_PAYLOAD,      /* a `const Payload *` or NULL; see profile/payloads.h */
    COLUMN_STACK_END,    /* a StackEnd; loaded whenever stacks are */
    COLUMN_TIME_SLICE,   /* the time, rounded down to the quantum that was asked for */
    COLUMN_PROCESS_COMM, /* the final name of the process's first thread, or NULL */
    COLUMN_MODE,         /* a CpuMode */
    COLUMN_CGROUP,
    COLUMN_CODE_ADDRESS, /* these two are as the program saw them */
    COLUMN_DATA_ADDRESS,
    COLUMN_PHYSICAL_ADDRESS,
    COLUMN_CODE_PAGE_SIZE,
    COLUMN_DATA_PAGE_SIZE,
    COLUMN_DATA_SOURCE,
    COLUMN_TRANSACTION,
    COLUMN_WEIGHT1,
    COLUMN_WEIGHT2,
    COLUMN_WEIGHT3,
    COLUMN_BRANCH_FLAGS, /* see perfdata/branch.h. Branch columns need COUNT_BRANCHES */
    COLUMN_BRANCH_CYCLES,
    COLUMN_FILE,   /* the recording's name. Both are texts, and equal ones are one pointer */
    COLUMN_HOST,   /* NULL if the recording does not say */
    COLUMN_PARENT, /* a function's name, or NULL; never loaded, but added by a selection */

    /* These are indexes into `locations`. */
    COLUMN_BRANCH_SOURCE,
    COLUMN_BLOCK_START, /* needs COUNT_BLOCKS */
    COLUMN_CODE,        /* of the sample itself, for keys that its callers' rows are to share */
    COLUMN_DATA,
    COLUMN_DATA_OBJECT, /* of the first byte in the data's file */
    COLUMN_CACHE_LINE,  /* of the first byte in the data's line */
    COLUMNS
} Column;

#define COLUMN_BIT(column) ((uint64_t)1 << (column))
#define LOCATION_COLUMNS                                                                                     \
    (COLUMN_BIT(COLUMN_BRANCH_SOURCE) | COLUMN_BIT(COLUMN_CODE) | COLUMN_BIT(COLUMN_DATA) |                  \
     COLUMN_BIT(COLUMN_DATA_OBJECT) | COLUMN_BIT(COLUMN_CACHE_LINE) | COLUMN_BIT(COLUMN_BLOCK_START))

typedef struct {
    uint32_t context; /* see `profile_column` */
    uint32_t stack;   /* its innermost node is where the samples hit */
    Cost cost;
} ProfileRow;

#define NO_ROW UINT32_MAX

/* One sample, as it was added to a row. */
typedef struct {
    uint64_t time, period;
    uint32_t row;     /* of the loaded profile */
    uint32_t context; /* the row's, at hand: rows are far more than the cache holds */
} Moment;

typedef struct {
    uint64_t count, mispredicted;
    uint64_t timed, cycles; /* how many of the runs have a cycle count, and the sum of those */
    uint32_t least_cycles, most_cycles;
} BlockRuns;

static inline void block_runs_add(BlockRuns *sum, BlockRuns runs)
{
    if (runs.timed && (!sum->timed || runs.least_cycles < sum->least_cycles))
        sum->least_cycles = runs.least_cycles;
    sum->most_cycles = MAX(sum->most_cycles, runs.most_cycles);
    sum->count += runs.count;
    sum->mispredicted += runs.mispredicted;
    sum->timed += runs.timed;
    sum->cycles += runs.cycles;
}

/* See profile/blocks.h. Like rows, blocks are not unique. */
typedef struct {
    uint32_t context;    /* of the loaded profile, even in a selection */
    uint32_t start, end; /* locations; a start that is not known is address 0 of [unknown] */
    BlockRuns runs;
} ProfileBlock;

typedef struct {
    const char *name;
    Cost total;
    uint64_t fields; /* the PERF_SAMPLE_ bits of its samples */
    bool has_stacks; /* it was recorded with call chains or stack dumps */
} ProfileEvent;

typedef struct Recording Recording;
typedef struct Machine Machine;

typedef struct {
    ProfileEvent *events; /* in attribute order, those without samples included */
    Location *locations;
    StackNode *nodes;
    ProfileRow *rows;
    uint32_t event_count, location_count, node_count, row_count;
    bool is_coarse; /* few of its nodes and rows are alike; see query/coarse.h */

    Moment *moments; /* in time order; only if they were asked for. In a selection, see query/moments.h */
    size_t moment_count;
    uint32_t *moment_rows; /* each moment's row, where the rows are not the loaded ones; else NULL */

    ProfileBlock *blocks; /* only if they were asked for */
    uint32_t block_count;
    bool has_block_cycles;

    uint64_t *contexts;
    uint32_t context_count, context_width;
    uint8_t column_slots[COLUMNS];

    uint64_t first_time, last_time; /* of any sample, in nanoseconds */
    uint64_t lost_samples, damaged_samples;
    GPtrArray *warnings; /* faults of the recording and its files, in a fixed order; see query/trust.h */
    Recording *recording;
    Machine *machine;
    /* Of a combined recording, else NULL: each part's own, or NULL. They are kept only for the parts that
     * have waits or payloads, whose threads and kernel addresses they name. */
    GPtrArray *part_machines;
    struct TextPool *payloads;
} Profile;

static inline double profile_seconds(const Profile *profile)
{
    return (double)(profile->last_time - profile->first_time) / 1e9;
}

static inline bool profile_has_column(const Profile *profile, Column column)
{
    return column == COLUMN_EVENT || profile->column_slots[column];
}

/* How many nodes from `first` on, up to `most`, can be handled at once: none is the caller of another. */
static inline uint32_t independent_nodes(const Profile *profile, uint32_t first, uint32_t most)
{
    uint32_t count = 0;
    /* One more than NO_STACK is 0. */
    while (count < most && first + count < profile->node_count &&
           profile->nodes[first + count].caller + 1 <= first)
        count++;
    return count;
}

/* `column` must have been asked for when loading. */
static inline uint64_t profile_column(const Profile *profile, uint32_t context, Column column)
{
    return profile->contexts[(size_t)context * profile->context_width + profile->column_slots[column]];
}

/* For a column that holds text. */
static inline const char *profile_text(const Profile *profile, uint32_t context, Column column)
{
    return GSIZE_TO_POINTER(profile_column(profile, context, column));
}

void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)
