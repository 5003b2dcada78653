#include "code/type_flow.h"

/* Values only ever get vaguer, so a block settles in a few visits. This bounds what damaged types can do. */
enum { MAX_VISITS = 200 };

typedef struct {
    MachineState *state; /* as it begins; NULL until it is reached */
    uint32_t visits;
    bool is_pending;
} BlockState;

typedef struct {
    const FunctionFacts *facts;
    const FlowGraph *graph;
    FrameRules *rules;
    BlockState *blocks; /* one more than the graph has, for the jumps whose table is not known */
    GArray *orphans;    /* the blocks that those jumps are taken to lead to */
    uint32_t lowest_pending;
} Flow;

static void reach(Flow *flow, uint32_t index, const MachineState *state)
{
    BlockState *block = &flow->blocks[index];
    if (!block->state)
        block->state = g_memdup2(state, machine_state_size(state));
    else if (!machine_state_join(block->state, state, flow->facts))
        return;
    block->is_pending = true;
    flow->lowest_pending = MIN(flow->lowest_pending, index);
}

/* Call frame information knows the frame where the code does not show it. */
static void find_frame(const Flow *flow, MachineState *state, uint64_t address)
{
    const RegisterLayout *layout = flow->facts->arch->registers;
    Value *stack = &state->registers[layout->stack_pointer];
    Value *frame = &state->registers[layout->slots[SLOT_FRAME_POINTER]];
    if (value_is_exactly(*stack, VALUE_FRAME))
        return;
    const FrameRule rule = frame_rules_at(flow->rules, address);
    if (rule.kind == RULE_FROM_STACK_POINTER || rule.kind == RULE_FROM_FRAME_POINTER)
        *(rule.kind == RULE_FROM_STACK_POINTER ? stack : frame) =
            value_at(VALUE_FRAME, -(int64_t)rule.cfa_offset);
}

static void run_block(const Flow *flow, uint32_t index, MachineState *state, Access *accesses)
{
    const FlowBlock *block = &flow->graph->blocks[index];
    memcpy(state, flow->blocks[index].state, machine_state_size(flow->blocks[index].state));
    if (!block->table)
        find_frame(flow, state, flow->graph->steps[block->first].address);
    for (uint32_t step = block->first; step < block->end; step++)
        machine_state_run(state, flow->facts, step, accesses ? &accesses[step] : NULL);
}

static void visit(Flow *flow, uint32_t index)
{
    const FlowGraph *graph = flow->graph;
    if (index == graph->block_count) {
        for (size_t i = 0; i < flow->orphans->len; i++)
            reach(flow, g_array_index(flow->orphans, uint32_t, i), flow->blocks[index].state);
        return;
    }
    const FlowBlock *block = &graph->blocks[index];
    MachineState state;
    run_block(flow, index, &state, NULL);
    for (uint32_t edge = block->first_edge; edge < block->end_edge; edge++)
        reach(flow, graph->edges[edge], &state);
    if (block->table || !flow_step_jumps_indirectly(&graph->steps[block->end - 1]))
        return;
    const Value destination = state.registers[graph->steps[block->end - 1].lowered.destination.base];
    if (destination.kind == VALUE_JUMP)
        reach(flow, (uint32_t)destination.offset, &state);
    else if (destination.kind != VALUE_POINTER || destination.type->kind != TYPE_FUNCTION)
        reach(flow, graph->block_count, &state);
}

/* Sweeps in address order, which mostly has a block's predecessors before it. */
static void settle(Flow *flow)
{
    while (flow->lowest_pending != NO_INDEX) {
        uint32_t index = flow->lowest_pending;
        flow->lowest_pending = NO_INDEX;
        for (; index <= flow->graph->block_count; index++) {
            BlockState *block = &flow->blocks[index];
            if (!block->is_pending)
                continue;
            block->is_pending = false;
            if (++block->visits <= MAX_VISITS)
                visit(flow, index);
        }
    }
}

static bool is_padding(const FlowGraph *graph, const FlowBlock *block)
{
    for (uint32_t step = block->first; step < block->end; step++)
        if (!graph->steps[step].lowered.is_padding)
            return false;
    return true;
}

/* What is still not reached is a case of a switch whose table was not found, or an exception's landing pad.
 * Those that no other block leads to go first, so that the rest inherit from them. */
static void adopt_orphans(Flow *flow)
{
    const FlowGraph *graph = flow->graph;
    g_autofree bool *has_way_in = g_new0(bool, graph->block_count);
    for (const FlowBlock *block = graph->blocks; block < graph->blocks + graph->first_table; block++)
        for (uint32_t edge = block->first_edge; edge < block->end_edge; edge++)
            has_way_in[graph->edges[edge]] |= !is_padding(graph, block);
    MachineState unseen;
    machine_state_start(&unseen, flow->facts, false);
    const MachineState *jumps = flow->blocks[graph->block_count].state;
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < graph->first_table; i++) {
            if (flow->blocks[i].state || (!round && has_way_in[i]) || is_padding(graph, &graph->blocks[i]))
                continue;
            if (jumps && !round)
                g_array_append_val(flow->orphans, i);
            reach(flow, i, jumps && !round ? jumps : &unseen);
        }
        settle(flow);
    }
}

void type_flow_follow(const FunctionFacts *facts, uint64_t entry, FrameRules *rules, Access *accesses)
{
    const FlowGraph *graph = facts->graph;
    g_autofree BlockState *blocks = g_new0(BlockState, graph->block_count + 1);
    g_autoptr(GArray) orphans = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Flow flow = {facts, graph, rules, blocks, orphans, NO_INDEX};
    MachineState state;
    machine_state_start(&state, facts, true);
    reach(&flow, graph->steps[MIN(flow_graph_step_from(graph, entry), graph->step_count - 1)].block, &state);
    settle(&flow);
    adopt_orphans(&flow);

    bool has_settled = true;
    for (uint32_t i = 0; i <= graph->block_count; i++)
        has_settled &= blocks[i].visits <= MAX_VISITS;
    for (uint32_t i = 0; i <= graph->block_count; i++) {
        if (has_settled && i < graph->first_table && blocks[i].state)
            run_block(&flow, i, &state, accesses);
        g_free(blocks[i].state);
    }
}
