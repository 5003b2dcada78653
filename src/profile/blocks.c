#include "profile/blocks.h"

typedef struct {
    uint64_t start_and_end, context;
    BlockRuns runs;
} FoldedBlock;

enum { KEY_WORDS = offsetof(FoldedBlock, runs) / sizeof(uint64_t) };

bool event_has_branch_records(const Event *event)
{
    return event->sample_type & PERF_SAMPLE_BRANCH_STACK &&
           !(event->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

BlockReader block_reader_new(const Sample *sample, bool swapped)
{
    BlockReader reader = {.cursor = cursor_over(sample->branches, swapped),
                          .is_complete = sample->event->branch_sample_type & PERF_SAMPLE_BRANCH_ANY};
    reader.has_older = event_has_branch_records(sample->event) && branch_next(&reader.cursor, &reader.older);
    return reader;
}

bool block_reader_next(BlockReader *reader)
{
    if (!reader->has_older)
        return false;
    reader->branch = reader->older;
    reader->has_older = branch_next(&reader->cursor, &reader->older);
    reader->start = reader->has_older && reader->is_complete ? reader->older.target : 0;
    return true;
}

Interner blocks_new(void)
{
    return interner_new(KEY_WORDS, sizeof(BlockRuns));
}

void blocks_add(Interner *blocks, Locator *locator, uint32_t context, BlockReader reader)
{
    while (block_reader_next(&reader)) {
        const Branch *branch = &reader.branch;
        const uint32_t start = locator_intern(locator, locator_resolve_branch(locator, reader.start));
        const uint32_t end = locator_intern(locator, locator_resolve_branch(locator, branch->source));
        FoldedBlock *block = intern_record(blocks, (uint64_t[]){pack_pair(start, end), context}, KEY_WORDS);
        block_runs_add(&block->runs, (BlockRuns){.count = 1,
                                                 .mispredicted = !!(branch->flags & BRANCH_MISPREDICTED),
                                                 .timed = branch->cycles > 0,
                                                 .cycles = branch->cycles,
                                                 .least_cycles = branch->cycles,
                                                 .most_cycles = branch->cycles});
    }
}

void blocks_merge(Profile *profile, const Interner *blocks, const uint32_t *locations,
                  const uint32_t *contexts)
{
    profile->blocks = g_renew(ProfileBlock, profile->blocks, (size_t)profile->block_count + blocks->count);
    for (uint32_t id = 0; id < blocks->count; id++) {
        const FoldedBlock *block = interner_record(blocks, id);
        profile->blocks[profile->block_count++] =
            (ProfileBlock){contexts[block->context], locations[block->start_and_end >> 32],
                           locations[(uint32_t)block->start_and_end], block->runs};
        profile->has_block_cycles |= block->runs.timed > 0;
    }
}
