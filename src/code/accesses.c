#include "code/accesses.h"

#include "base/parallel.h"
#include "code/cold_parts.h"
#include "code/type_flow.h"

typedef struct {
    Binary *binary;
    bool has_dwarf;
    Once once;
    FixedData *fixed;
    FrameRules *rules[MAX_JOBS];
} BinaryWork;

typedef struct {
    BinaryWork *owner;
    const Symbol *function;
    const GPtrArray *parts;
    GPtrArray *requests;
} FunctionWork;

typedef struct {
    GPtrArray *functions;
    const Progress *progress;
    atomic_size_t done;
} Work;

const char *access_status_name(AccessStatus status)
{
    static const char *const names[ACCESS_STATUSES] = {
        [ACCESS_RESOLVED] = "resolved",
        [ACCESS_NO_MEMORY] = "no memory access",
        [ACCESS_STACK] = "stack operation",
        [ACCESS_CANARY] = "stack canary",
        [ACCESS_NO_CODE] = "no code",
        [ACCESS_NO_DWARF] = "no DWARF",
        [ACCESS_NO_VARIABLE] = "no variable there",
        [ACCESS_NO_TYPE] = "untyped pointer",
        [ACCESS_PATHS_DISAGREE] = "paths disagree",
        [ACCESS_OUTSIDE_TYPE] = "outside the type",
    };
    return names[status];
}

/* A clone such as f.isra.0 may have dropped its result. */
static const DataType *result_in_memory(const Symbol *function, const DataType *type)
{
    enum { LARGEST_IN_REGISTERS = 16 };
    const DataType *result = type ? type->element : NULL;
    const bool is_large = result && result->member_count && result->size > LARGEST_IN_REGISTERS;
    return is_large && !strchr(function->name, '.') ? result : NULL;
}

static void follow_types(const FunctionWork *work, const FlowGraph *graph, unsigned worker, Access *accesses)
{
    BinaryWork *owner = work->owner;
    g_autoptr(FunctionVariables) variables = variables_of_function(owner->binary, work->function->start);
    for (uint32_t i = 0; i < graph->step_count; i++)
        accesses[i] = (Access){.status = variables ? ACCESS_NO_TYPE : ACCESS_NO_DWARF};
    if (!variables)
        return;
    if (once_begin(&owner->once)) {
        owner->fixed = fixed_data_read(owner->binary);
        once_end(&owner->once);
    }
    if (!owner->rules[worker])
        owner->rules[worker] = frame_rules_open(owner->binary);
    const Arch *arch = binary_arch(owner->binary);
    FunctionFacts facts = {arch, owner->fixed, graph, declarations_arrange(variables, graph, arch),
                           result_in_memory(work->function, variables->type)};
    type_flow_follow(&facts, work->function->start, owner->rules[worker], accesses);
    declarations_clear(&facts.declarations);
}

/* Adds what the instruction says by itself. */
static Access complete(Access access, const Lowered *lowered)
{
    const Operation *operation = lowered->operations;
    if (!lowered->access_size)
        return (Access){.status =
                            lowered->decoded.kind == INSTRUCTION_BYTES ? ACCESS_NO_CODE : ACCESS_NO_MEMORY};
    while (operation->kind < OPERATION_LOAD)
        operation++;
    access.status = lowered->is_bookkeeping ? ACCESS_STACK : access.status;
    access.size = lowered->access_size;
    access.is_load = operation->kind != OPERATION_STORE;
    access.is_store = operation->kind != OPERATION_LOAD;
    return access;
}

/* A sample on the jump of such a pair is the comparison's, whose access is what took the time. */
static bool ends_fused_pair(const FlowGraph *graph, uint32_t index)
{
    const FlowStep *step = &graph->steps[index];
    return index && step->lowered.decoded.is_conditional && step[-1].block == step->block &&
           step[-1].lowered.may_fuse;
}

/* Without DWARF there is nothing to follow, so only the instructions in question are decoded. */
static void answer_without_types(const FunctionWork *work)
{
    Binary *binary = work->owner->binary;
    const Arch *arch = binary_arch(binary);
    void *state = arch->decoder->open(NULL);
    if (!state)
        return;
    for (size_t i = 0; i < work->requests->len; i++) {
        AccessRequest *request = g_ptr_array_index(work->requests, i);
        const uint64_t rest = request->function->start + request->function->size - request->address;
        Bytes bytes;
        Lowered lowered;
        if (binary_bytes(binary, request->address, rest, &bytes, NULL) &&
            arch->lowering->lower(state, bytes, request->address, &lowered))
            request->access = complete((Access){.status = ACCESS_NO_DWARF}, &lowered);
    }
    arch->decoder->close(state);
}

static void answer_function(const FunctionWork *work, unsigned worker)
{
    g_autoptr(FlowGraph) graph = flow_graph_new(work->owner->binary, work->function, work->parts);
    g_autofree Access *accesses = graph ? g_new(Access, graph->step_count) : NULL;
    bool is_followed = false;
    for (size_t i = 0; graph && i < work->requests->len; i++) {
        AccessRequest *request = g_ptr_array_index(work->requests, i);
        uint32_t step = flow_graph_step_from(graph, request->address);
        if (step == graph->step_count || graph->steps[step].address > request->address)
            continue;
        step -= ends_fused_pair(graph, step);
        const Lowered *lowered = &graph->steps[step].lowered;
        const bool needs_types = lowered->access_size && !lowered->is_bookkeeping;
        if (needs_types && !is_followed)
            follow_types(work, graph, worker, accesses);
        is_followed |= needs_types;
        request->access = complete(needs_types ? accesses[step] : (Access){0}, lowered);
    }
}

static void answer(void *context, size_t index, unsigned worker)
{
    Work *all = context;
    const FunctionWork *work = g_ptr_array_index(all->functions, index);
    if (work->owner->has_dwarf)
        answer_function(work, worker);
    else
        answer_without_types(work);
    progress_update(all->progress, "following types", ++all->done, all->functions->len);
}

static void free_binary_work(void *item)
{
    BinaryWork *work = item;
    for (size_t i = 0; i < MAX_JOBS; i++)
        g_clear_pointer(&work->rules[i], frame_rules_free);
    fixed_data_free(work->fixed);
    g_free(work);
}

static void free_function_work(void *item)
{
    g_ptr_array_unref(((FunctionWork *)item)->requests);
    g_free(item);
}

static BinaryWork *work_for_binary(GHashTable *binaries, Binary *binary)
{
    BinaryWork *work = g_hash_table_lookup(binaries, binary);
    if (!work) {
        work = g_memdup2(
            &(BinaryWork){.binary = binary, .has_dwarf = !variables_remedy(binary), .once = ONCE_INIT},
            sizeof *work);
        g_hash_table_insert(binaries, binary, work);
    }
    return work;
}

/* The largest go first, so that no thread is left alone with one at the end. */
static int compare_sizes(const void *a, const void *b)
{
    const uint64_t left = (*(FunctionWork *const *)a)->function->size;
    const uint64_t right = (*(FunctionWork *const *)b)->function->size;
    return (left < right) - (left > right);
}

void accesses_find(AccessRequest *requests, size_t count, unsigned jobs, const Progress *progress)
{
    const DisassemblyOptions options = {0};
    g_autoptr(ColdParts) cold = cold_parts_new(&options);
    g_autoptr(GHashTable) binaries = g_hash_table_new_full(NULL, NULL, NULL, free_binary_work);
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(free_function_work);
    for (AccessRequest *request = requests; request < requests + count; request++) {
        request->access = (Access){.status = ACCESS_NO_CODE};
        const Arch *arch = request->binary && request->function ? binary_arch(request->binary) : NULL;
        if (!arch || !arch->lowering)
            continue;
        BinaryWork *owner = work_for_binary(binaries, request->binary);
        const Symbol *function =
            owner->has_dwarf ? cold_parts_owner(cold, request->binary, request->function) : request->function;
        FunctionWork *work = g_hash_table_lookup(by_symbol, function);
        if (!work) {
            work = g_new(FunctionWork, 1);
            *work = (FunctionWork){owner, function,
                                   owner->has_dwarf ? cold_parts_of(cold, request->binary, function) : NULL,
                                   g_ptr_array_new()};
            g_hash_table_insert(by_symbol, (void *)function, work);
            g_ptr_array_add(functions, work);
        }
        g_ptr_array_add(work->requests, request);
    }
    unsigned binary_count;
    g_autofree Binary **used = (Binary **)g_hash_table_get_keys_as_array(binaries, &binary_count);
    variables_prepare(used, binary_count, jobs);
    g_ptr_array_sort(functions, compare_sizes);
    Work work = {.functions = functions, .progress = progress};
    parallel_for(jobs, functions->len, answer, &work);
}
