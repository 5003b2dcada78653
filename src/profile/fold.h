/* One loading thread's share of the samples, folded into rows. It takes no lock and shares nothing. */
#pragma once

#include "perfdata/branch.h"
#include "profile/needs.h"
#include "profile/payloads.h"
#include "profile/stack.h"
#include "profile/time_order.h"

/* What all threads fold by. */
typedef struct {
    const Recording *recording;
    Machine *machine;
    const Arch *arch;
    const char *host; /* or NULL */
    bool stacks, branch_history, blocks, moments;
    const PayloadNeeds *payload_needs; /* or NULL */
    struct StackGuide *guide;          /* or NULL */
    TextPool *payloads;
    Counting counting;
    uint64_t time_quantum, cache_line_size;
    Column columns[COLUMNS];
    uint32_t column_count;
    const struct Waits *waits; /* or NULL */
} FoldPlan;

/* The sampled frame is part of the key and no node, since most stacks differ only there. */
typedef struct {
    uint64_t sampled[PLACE_WORDS];
    uint64_t caller_and_context;
    Cost cost;
} FoldedRow;

enum { ROW_WORDS = offsetof(FoldedRow, cost) / sizeof(uint64_t) };

/* Samples that wait to be interned together. */
typedef struct {
    uint64_t rows[INTERNED_AT_ONCE][ROW_WORDS];
    uint64_t periods[INTERNED_AT_ONCE], times[INTERNED_AT_ONCE];
    size_t count;
} Waiting;

typedef struct {
    const FoldPlan *plan;
    Locator locator;
    PayloadCutter *cutter; /* or NULL */
    Interner contexts;     /* a word for each of the plan's columns */
    Interner nodes;        /* pack_pair(caller, place) */
    Interner rows;         /* FoldedRow */
    GArray *row_places;    /* the id of each one's sampled place */
    Interner blocks;
    MomentLog *log; /* or NULL; it outlives the folder */
    Waiting waiting;
    uint64_t unreadable_samples;
    uint64_t first_time, last_time;
    Branch branch;        /* the one that is being added */
    uint64_t block_start; /* likewise */

    /* What the last sample had. The next one mostly has the same. */
    ThreadTracker tracker;
    uint64_t context_key[COLUMNS];
    uint32_t context;
    uint32_t path_depth;
    struct {
        uint32_t place, node;
    } path[MAX_FRAMES]; /* its callers, outermost first */
    Frames frames;
} Folder;

Folder *folder_new(const FoldPlan *plan);
void folder_free(Folder *folder);
void folder_add_batch(Folder *folder, const Batch *batch);

/* The waits that no sample has the stack of. */
void folder_add_unsampled_waits(Folder *folder);
