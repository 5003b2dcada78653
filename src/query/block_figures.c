#include "query/block_figures.h"

struct BlockIndex {
    const Profile *profile;
    GHashTable *functions; /* a Function for each Symbol */
};

typedef struct {
    GPtrArray *blocks;
    FunctionFigures figures;
    bool is_measured;
} Function;

/* Sums over the blocks that cover an instruction. */
typedef struct {
    uint64_t runs, executed, cycles;
} Cover;

/* A block is noted only at its two ends, so its length costs nothing. */
typedef struct {
    Cover starting, ending;
    BlockRuns records; /* all that end here, even where no block is known to lead here */
    uint64_t mispredicted;
} Marks;

FunctionFigures function_figures_of(FunctionSums sums)
{
    if (!sums.cycles)
        return (FunctionFigures){0};
    return (FunctionFigures){(double)sums.executed / (double)sums.cycles,
                             (double)sums.covered / (double)sums.instructions};
}

static void function_free(void *pointer)
{
    Function *function = pointer;
    g_ptr_array_unref(function->blocks);
    g_free(function);
}

BlockIndex *block_index_new(const Profile *profile)
{
    BlockIndex *index = g_new(BlockIndex, 1);
    *index = (BlockIndex){profile, g_hash_table_new_full(NULL, NULL, NULL, function_free)};
    for (uint32_t i = 0; i < profile->block_count; i++) {
        const Symbol *symbol = profile->locations[profile->blocks[i].end].symbol;
        if (!symbol)
            continue;
        Function *function = g_hash_table_lookup(index->functions, symbol);
        if (!function) {
            function = g_new0(Function, 1);
            function->blocks = g_ptr_array_new();
            g_hash_table_insert(index->functions, (void *)symbol, function);
        }
        g_ptr_array_add(function->blocks, &profile->blocks[i]);
    }
    return index;
}

void block_index_free(BlockIndex *index)
{
    if (!index)
        return;
    g_hash_table_unref(index->functions);
    g_free(index);
}

static const Instruction *instruction_at(const Disassembly *code, const Location *location)
{
    const Instruction *instruction = disassembly_find(code, location->address);
    return instruction && instruction->address == location->address ? instruction : NULL;
}

static void cover_add(Cover *sum, Cover cover)
{
    *sum = (Cover){sum->runs + cover.runs, sum->executed + cover.executed, sum->cycles + cover.cycles};
}

static void mark_block(Marks *marks, const Profile *profile, const ProfileBlock *block,
                       const Disassembly *code)
{
    const Location *start = &profile->locations[block->start], *end = &profile->locations[block->end];
    const Instruction *last = instruction_at(code, end);
    if (!last)
        return;
    Marks *at_end = &marks[last - code->instructions];
    block_runs_add(&at_end->records, block->runs);
    const Instruction *first = start->symbol == end->symbol ? instruction_at(code, start) : NULL;
    if (!first || first > last)
        return;
    const Cover cover = {block->runs.count, block->runs.timed * (uint64_t)(last - first + 1),
                         block->runs.cycles};
    cover_add(&marks[first - code->instructions].starting, cover);
    cover_add(&at_end->ending, cover);
    at_end->mispredicted += block->runs.mispredicted;
}

static BranchFigures figures_at(const Instruction *instruction, const Marks *marks, Cover cover)
{
    const BlockRuns *records = &marks->records;
    BranchFigures figures = {
        .ipc = cover.cycles ? (double)cover.executed / (double)cover.cycles : 0,
        .mean_cycles = records->timed ? (double)records->cycles / (double)records->timed : 0,
        .least_cycles = records->least_cycles,
        .most_cycles = records->most_cycles,
    };
    const InstructionKind kind = instruction->decoded.kind;
    if (kind == INSTRUCTION_JUMP || kind == INSTRUCTION_CALL || kind == INSTRUCTION_RETURN) {
        figures.reached = cover.runs;
        figures.taken = marks->ending.runs;
        figures.mispredicted = marks->mispredicted;
    }
    return figures;
}

BranchFigures *block_index_measure(const BlockIndex *index, const Symbol *function, const Disassembly *code,
                                   FunctionSums *sums)
{
    const Function *found = g_hash_table_lookup(index->functions, function);
    g_autofree Marks *marks = g_new0(Marks, code->count);
    for (guint i = 0; found && i < found->blocks->len; i++)
        mark_block(marks, index->profile, found->blocks->pdata[i], code);

    BranchFigures *figures = g_new(BranchFigures, code->count);
    Cover cover = {0};
    for (uint32_t i = 0; i < code->count; i++) {
        const Cover ending = marks[i].ending;
        cover_add(&cover, marks[i].starting);
        figures[i] = figures_at(&code->instructions[i], &marks[i], cover);
        sums->covered += cover.cycles > 0;
        sums->executed += ending.executed;
        sums->cycles += ending.cycles;
        cover_add(&cover, (Cover){-ending.runs, -ending.executed, -ending.cycles});
    }
    sums->instructions += code->count;
    return figures;
}

FunctionFigures block_index_function(BlockIndex *index, const Location *location)
{
    Function *function = g_hash_table_lookup(index->functions, location->symbol);
    if (!function)
        return (FunctionFigures){0};
    if (!function->is_measured) {
        g_autoptr(Disassembly) code = disassemble(location->object->binary, location->symbol,
                                                  &(DisassemblyOptions){.names = NAMES_RAW}, NULL);
        FunctionSums sums = {0};
        if (code)
            g_free(block_index_measure(index, location->symbol, code, &sums));
        function->figures = function_figures_of(sums);
        function->is_measured = true;
    }
    return function->figures;
}
