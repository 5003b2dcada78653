#include "code/flow_graph.h"

enum { MAX_TABLE_ENTRIES = 1 << 16 };

typedef struct {
    Binary *binary;
    FlowGraph *graph;
    GArray *blocks, *edges;
    bool *starts_block; /* for each step */
} Builder;

static int compare_addresses(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static bool lower_part(Binary *binary, const Symbol *part, void *decoder_state, GArray *steps)
{
    const Arch *arch = binary_arch(binary);
    Bytes bytes;
    if (!binary_bytes(binary, part->start, part->size, &bytes, NULL))
        return false;
    for (size_t at = 0; at < bytes.size;) {
        FlowStep step = {.address = part->start + at};
        const Bytes rest = {bytes.data + at, bytes.size - at};
        if (!arch->lowering->lower(decoder_state, rest, step.address, &step.lowered))
            step.lowered =
                (Lowered){.decoded = {INSTRUCTION_BYTES, .size = arch->decoder->unit}, .is_trap = true};
        at += step.lowered.decoded.size;
        g_array_append_val(steps, step);
    }
    return true;
}

uint32_t flow_graph_step_from(const FlowGraph *graph, uint64_t address)
{
    uint32_t low = 0, high = graph->step_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (graph->steps[middle].address + graph->steps[middle].lowered.decoded.size <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t step_at(const FlowGraph *graph, uint64_t address)
{
    const uint32_t index = flow_graph_step_from(graph, address);
    return index < graph->step_count && graph->steps[index].address == address ? index : NO_INDEX;
}

/* What follows such a call is another path's code, which must not inherit the registers. */
static bool never_returns(Binary *binary, uint64_t callee)
{
    static const char *const names[] = {
        "abort",         "exit",          "_exit",           "__assert_fail", "__stack_chk_fail",
        "__cxa_throw",   "__cxa_rethrow", "_Unwind_Resume",  "longjmp",       "siglongjmp",
        "__longjmp_chk", "pthread_exit",  "_ZSt9terminatev", "panic"};
    const Symbol *symbol = binary_symbol_at(binary, callee);
    if (!symbol)
        return false;
    const size_t length = strcspn(symbol->name, "@");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (strncmp(names[i], symbol->name, length) == 0 && !names[i][length])
            return true;
    return strstr(symbol->name, "4core9panicking") ||
           (g_str_has_prefix(symbol->name, "_ZSt") && strstr(symbol->name, "__throw_"));
}

static bool falls_through(const FlowGraph *graph, uint32_t index)
{
    const FlowStep *step = &graph->steps[index];
    const Decoded *decoded = &step->lowered.decoded;
    const bool leaves = decoded->kind == INSTRUCTION_JUMP || decoded->kind == INSTRUCTION_RETURN;
    return !step->lowered.is_trap && (!leaves || decoded->is_conditional) && index + 1 < graph->step_count &&
           step[1].address == step->address + decoded->size;
}

static uint32_t jump_target(const FlowGraph *graph, uint32_t index)
{
    const Decoded *decoded = &graph->steps[index].lowered.decoded;
    const bool is_direct = decoded->kind == INSTRUCTION_JUMP && decoded->target_kind == TARGET_CODE;
    return is_direct ? step_at(graph, decoded->target) : NO_INDEX;
}

/* Returns whether any jump is indirect. */
static bool mark_blocks(Builder *builder)
{
    const FlowGraph *graph = builder->graph;
    bool has_indirect = false, is_in_gap = false;
    builder->starts_block[0] = true;
    for (uint32_t i = 0; i < graph->step_count; i++) {
        Lowered *lowered = &graph->steps[i].lowered;
        if (lowered->decoded.kind == INSTRUCTION_CALL && lowered->decoded.target_kind == TARGET_CODE)
            lowered->is_trap = never_returns(builder->binary, lowered->decoded.target);
        const uint32_t target = jump_target(graph, i);
        if (target != NO_INDEX)
            builder->starts_block[target] = true;
        builder->starts_block[i] |= is_in_gap && !lowered->is_padding;
        is_in_gap = !falls_through(graph, i) || (is_in_gap && lowered->is_padding);
        builder->starts_block[i + 1] |= !falls_through(graph, i) || lowered->decoded.kind == INSTRUCTION_JUMP;
        has_indirect |= flow_step_jumps_indirectly(&graph->steps[i]);
    }
    return has_indirect;
}

/* An entry is an address, or four bytes of distance from the table. Returns its step. */
static uint32_t table_entry(const Builder *builder, uint64_t table, uint64_t entry, unsigned size)
{
    Bytes bytes;
    if (!binary_bytes(builder->binary, entry, size, &bytes, NULL))
        return NO_INDEX;
    const bool swapped = G_BYTE_ORDER == G_BIG_ENDIAN;
    return step_at(builder->graph, size == 8 ? load_u64(bytes.data, swapped)
                                             : table + (uint64_t)(int32_t)load_u32(bytes.data, swapped));
}

/* Every address that the code takes or indexes may be a table. One is if its entries lead into the function,
 * and it ends where they no longer do, or at the next such address. The edges hold steps for now. */
static void find_tables(Builder *builder, GArray *tables)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint32_t i = 0; i < builder->graph->step_count; i++) {
        const Lowered *lowered = &builder->graph->steps[i].lowered;
        const Operation *first = &lowered->operations[0];
        if (lowered->count && first->sum.displacement > 0 &&
            (first->sum.base == NO_REGISTER || (first->sum.base == REGISTER_IMAGE && !first->size)))
            g_array_append_val(places, first->sum.displacement);
    }
    g_array_sort(places, compare_addresses);
    for (size_t i = 0; i < places->len; i++) {
        FlowBlock block = {.table = g_array_index(places, uint64_t, i), .first_edge = builder->edges->len};
        const uint64_t room =
            i + 1 < places->len ? g_array_index(places, uint64_t, i + 1) - block.table : UINT64_MAX;
        const unsigned size =
            room < 8 || table_entry(builder, block.table, block.table, 8) == NO_INDEX ? 4 : 8;
        for (uint64_t entry = 0; entry < MIN(room / size, MAX_TABLE_ENTRIES); entry++) {
            const uint32_t step = table_entry(builder, block.table, block.table + entry * size, size);
            if (step == NO_INDEX)
                break;
            builder->starts_block[step] = true;
            g_array_append_val(builder->edges, step);
        }
        block.end_edge = builder->edges->len;
        if (block.end_edge > block.first_edge)
            g_array_append_val(tables, block);
    }
}

static void cut_blocks(Builder *builder)
{
    const FlowGraph *graph = builder->graph;
    for (uint32_t i = 0, first = 0; i < graph->step_count; i++) {
        graph->steps[i].block = builder->blocks->len;
        if (!builder->starts_block[i + 1])
            continue;
        FlowBlock block = {.first = first, .end = i + 1, .first_edge = builder->edges->len};
        const uint32_t target = jump_target(graph, i);
        if (target != NO_INDEX)
            g_array_append_val(builder->edges, target);
        if (falls_through(graph, i))
            g_array_append_val(builder->edges, block.end);
        block.end_edge = builder->edges->len;
        g_array_append_val(builder->blocks, block);
        first = block.end;
    }
}

static void connect_blocks(Binary *binary, FlowGraph *graph)
{
    g_autofree bool *starts_block = g_new0(bool, graph->step_count + 1);
    Builder builder = {binary, graph, g_array_new(FALSE, FALSE, sizeof(FlowBlock)),
                       g_array_new(FALSE, FALSE, sizeof(uint32_t)), starts_block};
    g_autoptr(GArray) tables = g_array_new(FALSE, FALSE, sizeof(FlowBlock));
    if (mark_blocks(&builder))
        find_tables(&builder, tables);
    cut_blocks(&builder);
    graph->first_table = builder.blocks->len;
    g_array_append_vals(builder.blocks, tables->data, tables->len);
    for (size_t i = 0; i < builder.edges->len; i++) {
        uint32_t *edge = &g_array_index(builder.edges, uint32_t, i);
        *edge = graph->steps[*edge].block;
    }
    graph->block_count = builder.blocks->len;
    graph->blocks = (FlowBlock *)g_array_free(builder.blocks, FALSE);
    graph->edges = (uint32_t *)g_array_free(builder.edges, FALSE);
}

FlowGraph *flow_graph_new(Binary *binary, const Symbol *function, const GPtrArray *parts)
{
    const Decoder *decoder = binary_arch(binary)->decoder;
    void *state = decoder->open(NULL);
    if (!state)
        return NULL;
    g_autoptr(GArray) steps =
        g_array_sized_new(FALSE, FALSE, sizeof(FlowStep), MIN(function->size / 3, 1 << 16));
    const size_t part_count = parts ? parts->len : 0;
    size_t part = 0;
    for (; part < part_count && ((const Symbol *)parts->pdata[part])->start < function->start; part++)
        lower_part(binary, parts->pdata[part], state, steps);
    const bool has_code = lower_part(binary, function, state, steps) && function->size;
    for (; part < part_count; part++)
        lower_part(binary, parts->pdata[part], state, steps);
    decoder->close(state);
    if (!has_code)
        return NULL;

    FlowGraph *graph = g_new0(FlowGraph, 1);
    graph->step_count = steps->len;
    graph->steps = g_array_steal(steps, NULL);
    connect_blocks(binary, graph);
    return graph;
}

uint32_t flow_graph_table_at(const FlowGraph *graph, uint64_t address)
{
    for (uint32_t i = graph->first_table; i < graph->block_count; i++)
        if (graph->blocks[i].table == address)
            return i;
    return NO_INDEX;
}

void flow_graph_free(FlowGraph *graph)
{
    if (!graph)
        return;
    g_free(graph->steps);
    g_free(graph->blocks);
    g_free(graph->edges);
    g_free(graph);
}
