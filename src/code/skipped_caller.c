#include "code/skipped_caller.h"

/* Whether control can get to the leaf without a new frame being linked. */
typedef enum {
    REACH_NEVER,
    REACH_UNSEEN,   /* only through code that cannot be read */
    REACH_INDIRECT, /* through a pointer */
    REACH_DIRECT,
    REACHES
} Reach;

/* The calls that have one Reach. */
typedef struct {
    unsigned count;
    const Function *owner, *part; /* of the last one; `part` is the owner, or its cold part */
    uint64_t address;
    bool has_several_owners;
} Candidates;

static void visit_later(const CallMap *map, GPtrArray *pending, Function *function)
{
    if (function->visit != map->visit)
        g_ptr_array_add(pending, function);
    function->visit = map->visit;
}

static Reach follow(const CallMap *map, const Exit *exit, GPtrArray *pending)
{
    if (!exit->target)
        return exit->is_indirect ? REACH_INDIRECT : REACH_UNSEEN;
    visit_later(map, pending, exit->target);
    return REACH_NEVER;
}

static Reach reach_of(CallMap *map, const Exit *call, const Function *leaf, GPtrArray *pending)
{
    map->visit++;
    g_ptr_array_set_size(pending, 0);
    Reach reach = follow(map, call, pending);
    for (size_t next = 0; next < pending->len; next++) {
        Function *function = pending->pdata[next];
        if (function == leaf)
            return REACH_DIRECT;
        if (!function->symbol && !leaf->symbol && function->file == leaf->file)
            reach = MAX(reach, REACH_INDIRECT);
        else if (!function->symbol)
            reach = MAX(reach, REACH_UNSEEN);
        const GArray *exits = call_map_exits(map, function);
        for (size_t i = 0; i < exits->len; i++) {
            const Exit *exit = &g_array_index(exits, Exit, i);
            const Reach further = exit->kind != EXIT_CALL || function->frame <= FRAME_NONE
                                      ? follow(map, exit, pending)
                                      : REACH_NEVER;
            reach = MAX(reach, further);
        }
    }
    return reach;
}

typedef struct {
    Function *part, *owner;
} Part;

static void add_part(const CallMap *map, GArray *parts, Function *part, Function *owner)
{
    if (part->visit != map->visit)
        g_array_append_val(parts, ((Part){part, owner}));
    part->visit = map->visit;
}

/* The code that a call of `called` may be running by now. Returns false if there may be more. */
static bool find_parts(CallMap *map, Function *called, GArray *parts)
{
    bool is_all = true;
    map->visit++;
    add_part(map, parts, called, called);
    for (size_t next = 0; next < parts->len; next++) {
        const Part part = g_array_index(parts, Part, next);
        const GArray *exits = call_map_exits(map, part.part);
        is_all &= part.part->symbol != NULL;
        for (size_t i = 0; i < exits->len; i++) {
            const Exit *exit = &g_array_index(exits, Exit, i);
            if (exit->kind != EXIT_CALL && exit->target)
                add_part(map, parts, exit->target, exit->kind == EXIT_TAIL_JUMP ? exit->target : part.owner);
            is_all &= exit->kind == EXIT_CALL || exit->target;
        }
    }
    return is_all;
}

static void add_candidate(Candidates *candidates, Part part, uint64_t address)
{
    *candidates = (Candidates){candidates->count + 1, part.owner, part.part, address,
                               candidates->has_several_owners ||
                                   (candidates->count && candidates->owner != part.owner)};
}

/* Each call counts for its own Reach and for every weaker one. */
static void weigh_calls(CallMap *map, const GArray *parts, const Function *leaf,
                        Candidates candidates[REACHES])
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (size_t index = 0; index < parts->len; index++) {
        const Part part = g_array_index(parts, Part, index);
        if (part.part->frame == FRAME_NONE || part.part->frame == FRAME_UNLINKED)
            continue; /* the chain would not have its return address */
        for (size_t i = 0; i < part.part->exits->len; i++) {
            const Exit *call = &g_array_index(part.part->exits, Exit, i);
            const int reach = call->kind == EXIT_CALL ? (int)reach_of(map, call, leaf, pending) : -1;
            for (int weaker = 0; weaker <= reach; weaker++)
                add_candidate(&candidates[weaker], part, call->address);
        }
    }
}

static SkippedCaller skipped_within(CallMap *map, Function *called, const Function *leaf)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
    const bool is_all = find_parts(map, called, parts);
    Candidates candidates[REACHES] = {0};
    weigh_calls(map, parts, leaf, candidates);

    /* Unseen code might jump to the leaf, but that does not outweigh a call that is seen to get there. */
    const bool is_seen = candidates[REACH_DIRECT].count > 0;
    const Candidates *best = &candidates[is_seen ? REACH_INDIRECT : REACH_UNSEEN];
    if (!is_all || best->has_several_owners)
        return (SkippedCaller){.kind = SKIPPED_UNKNOWN};
    if (best->count == 1)
        return (SkippedCaller){SKIPPED_CALL, best->part->file, best->address};
    if (best->count > 1)
        return (SkippedCaller){SKIPPED_FUNCTION, best->owner->file, best->owner->start};
    for (size_t i = 0; i < parts->len; i++)
        if (g_array_index(parts, Part, i).part == leaf)
            return (SkippedCaller){.kind = SKIPPED_NOTHING};

    /* No call leads there, so the way was a signal, lazy binding or code that saves the frame pointer. */
    best = &candidates[REACH_NEVER];
    if (!best->count || best->has_several_owners)
        return (SkippedCaller){.kind = SKIPPED_UNKNOWN};
    return (SkippedCaller){SKIPPED_FUNCTION, best->owner->file, best->owner->start};
}

/* The leaf's own file if that is a program, else the only one that was recorded. */
static CodeFile *program_of(CallMap *map, const Function *leaf)
{
    if (code_file_linkage(leaf->file)->is_program)
        return leaf->file;
    CodeFile *program = NULL;
    for (CodeFile *file = map->files; file < map->files + map->file_count; file++) {
        if (!file->binary || !code_file_linkage(file)->is_program)
            continue;
        if (program)
            return NULL;
        program = file;
    }
    return program;
}

static Function *main_function(CodeFile *program)
{
    size_t count = 0;
    const Symbol *symbols = program ? binary_symbols(program->binary, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        if (g_str_equal(symbols[i].name, "main"))
            return code_file_function_at(program, symbols[i].start);
    return NULL;
}

/* Where the C library has no name for it, the call of main is known by passing its result to exit. */
static bool calls_main(CallMap *map, CodeFile *file, uint64_t address)
{
    enum { MOVE_AND_CALL_SIZE = 7 };
    const Symbol *caller = binary_symbol_at(file->binary, address);
    Exit next;
    if (caller && g_str_equal(caller->name, "__libc_start_call_main"))
        return true;
    return g_str_has_prefix(file->name, "libc.so") &&
           call_map_call_ending_at(map, file, address + MOVE_AND_CALL_SIZE, &next) && next.target &&
           next.target->symbol && g_str_equal(next.target->symbol->name, "exit");
}

SkippedCaller skipped_caller_find(CallMap *map, const Function *leaf, CodeFile *file, uint64_t address)
{
    Exit call;
    if (!call_map_call_ending_at(map, file, address, &call))
        return (SkippedCaller){.kind = SKIPPED_NOTHING};
    if (call.is_indirect && calls_main(map, file, address))
        call.target = main_function(program_of(map, leaf));
    return call.target ? skipped_within(map, call.target, leaf) : (SkippedCaller){.kind = SKIPPED_UNKNOWN};
}
