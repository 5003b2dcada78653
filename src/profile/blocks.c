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

static BlockRuns one_run(const Branch *branch)
{
    return (BlockRuns){.count = 1,
                       .mispredicted = !!(branch->flags & BRANCH_MISPREDICTED),
                       .timed = branch->cycles > 0,
                       .cycles = branch->cycles,
                       .least_cycles = branch->cycles,
                       .most_cycles = branch->cycles};
}

/* Blocks are looked up together, so that the waits for memory overlap. */
static void add_several(Interner *blocks, Locator *locator, uint32_t context, BlockReader *reader)
{
    enum { MOST = INTERNED_AT_ONCE / 2 };
    uint64_t places[2 * MOST][PLACE_WORDS], keys[MOST][KEY_WORDS];
    uint32_t ids[2 * MOST] = {0};
    Branch branches[MOST];
    size_t count = 0;
    for (; count < MOST && block_reader_next(reader); count++) {
        branches[count] = reader->branch;
        place_to_key(locator_resolve_branch(locator, reader->start), places[2 * count]);
        place_to_key(locator_resolve_branch(locator, reader->branch.source), places[2 * count + 1]);
    }
    intern_many(&locator->places, (const uint64_t *)places, PLACE_WORDS, 2 * count, ids);
    for (size_t i = 0; i < count; i++) {
        keys[i][0] = pack_pair(ids[2 * i], ids[2 * i + 1]);
        keys[i][1] = context;
    }
    intern_many(blocks, (const uint64_t *)keys, KEY_WORDS, count, ids);
    for (size_t i = 0; i < count; i++)
        block_runs_add(&((FoldedBlock *)interner_record(blocks, ids[i]))->runs, one_run(&branches[i]));
}

void blocks_add(Interner *blocks, Locator *locator, uint32_t context, BlockReader reader)
{
    while (reader.has_older)
        add_several(blocks, locator, context, &reader);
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
