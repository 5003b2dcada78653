#include "process/machine.h"

#include "process/jit_code.h"

#include <pthread.h>
#include <stdatomic.h>

/* A stretch of one thread's life under one name. */
typedef struct {
    Epoch since;
    bool is_birth;
    const char *name;      /* NULL while it has none */
    const char *last_name; /* set when the replay is over */
    AddressSpace *space;   /* of the process whose id is this thread's; its birth owns it */
} Stretch;

static void history_free(void *pointer)
{
    GArray *history = pointer;
    for (size_t i = 0; i < history->len; i++)
        if (g_array_index(history, Stretch, i).is_birth)
            address_space_free(g_array_index(history, Stretch, i).space);
    g_array_unref(history);
}

static GArray *history_of(Machine *machine, uint32_t tid)
{
    GArray *history = g_hash_table_lookup(machine->threads, GUINT_TO_POINTER(tid));
    if (!history) {
        history = g_array_new(FALSE, FALSE, sizeof(Stretch));
        g_hash_table_insert(machine->threads, GUINT_TO_POINTER(tid), history);
    }
    return history;
}

/* A thread that no fork announced has been there from the start. */
static Stretch *current(Machine *machine, uint32_t tid)
{
    GArray *history = history_of(machine, tid);
    if (!history->len)
        g_array_append_vals(history, &(Stretch){.is_birth = true, .space = address_space_new(NULL, 0)}, 1);
    return &g_array_index(history, Stretch, history->len - 1);
}

static void apply_name(Machine *machine, uint32_t tid, const char *name, Epoch epoch)
{
    Stretch *stretch = current(machine, tid);
    if (!stretch->name)
        stretch->name = name;
    else if (stretch->name != name)
        g_array_append_vals(history_of(machine, tid),
                            &(Stretch){.since = epoch, .name = name, .space = stretch->space}, 1);
}

static void apply_fork(Machine *machine, const SideBand *fork, Epoch epoch)
{
    /* perf makes up forks for processes that were already running, and then lists their own maps. */
    const bool inherits = fork->pid != fork->parent.pid && !(fork->misc & PERF_RECORD_MISC_FORK_EXEC);
    const AddressSpace *parent_space = inherits ? current(machine, fork->parent.pid)->space : NULL;
    const Stretch birth = {.since = epoch,
                           .is_birth = true,
                           .name = current(machine, fork->parent.tid)->name,
                           .space = address_space_new(parent_space, epoch)};
    g_array_append_val(history_of(machine, fork->tid), birth);
}

static void apply_map(Machine *machine, const SideBand *record, Epoch epoch)
{
    Mapping mapping;
    if (!object_list_map(&machine->objects, record, &mapping))
        return;
    mapping.since = epoch;
    if (mapping.object->mode == MODE_KERNEL) {
        address_space_add(machine->kernel, &mapping);
        return;
    }
    AddressSpace *space = current(machine, record->pid)->space;
    address_space_add(space, &mapping);
    if (!is_anonymous_memory(record))
        address_space_add_code(space, &(Mapping){.start = mapping.start, .end = mapping.end, .since = epoch});
}

static void apply_kernel_code(Machine *machine, const SideBand *record, Epoch epoch)
{
    const uint64_t start = record->code.start;
    Mapping mapping = {.start = start, .end = start + record->code.size, .bias = -start, .since = epoch};
    if (!record->code.is_gone)
        mapping.object = object_list_kernel_code(&machine->objects, record->text, start);
    /* A recorder that may not see kernel addresses writes zeros. */
    if (start)
        address_space_add_code(machine->kernel, &mapping);
}

static Epoch begin_epoch(Machine *machine, Instant instant)
{
    return g_array_append_val(machine->instants, instant)->len;
}

static void apply_record(Machine *machine, const SideBand *record)
{
    const Epoch epoch = begin_epoch(machine, record->instant);
    switch (record->kind) {
    case SIDE_BAND_MAP:
        apply_map(machine, record, epoch);
        break;
    case SIDE_BAND_NAME:
        apply_name(machine, record->tid, record->text, epoch);
        if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
            address_space_add_code(current(machine, record->pid)->space,
                                   &(Mapping){.end = UINT64_MAX, .since = epoch});
        break;
    case SIDE_BAND_FORK:
        apply_fork(machine, record, epoch);
        break;
    case SIDE_BAND_KERNEL_CODE:
        apply_kernel_code(machine, record, epoch);
        break;
    }
}

static void apply_code_change(Machine *machine, CodeChange change)
{
    change.mapping.since = begin_epoch(machine, change.instant);
    address_space_add_code(current(machine, change.pid)->space, &change.mapping);
}

static void replay(Machine *machine, const GArray *side_band)
{
    g_autoptr(GArray) changes = jit_code_changes(&machine->objects);
    size_t next = 0;
    for (size_t i = 0; i < side_band->len; i++) {
        const SideBand *record = &g_array_index(side_band, SideBand, i);
        while (next < changes->len &&
               instant_before(g_array_index(changes, CodeChange, next).instant, record->instant))
            apply_code_change(machine, g_array_index(changes, CodeChange, next++));
        apply_record(machine, record);
    }
    while (next < changes->len)
        apply_code_change(machine, g_array_index(changes, CodeChange, next++));
}

static void seal_history(void *tid, void *pointer, void *unused)
{
    (void)tid, (void)unused;
    GArray *history = pointer;
    const char *last_name = NULL;
    for (size_t i = history->len; i-- > 0;) {
        Stretch *stretch = &g_array_index(history, Stretch, i);
        last_name = stretch->last_name = last_name ? last_name : stretch->name;
        if (stretch->is_birth) {
            address_space_seal(stretch->space);
            last_name = NULL;
        }
    }
}

Machine *machine_new(const Recording *recording, BinaryStore *binaries)
{
    Machine *machine = g_new(Machine, 1);
    *machine = (Machine){g_array_new(FALSE, FALSE, sizeof(Instant)), object_list_new(recording, binaries),
                         address_space_new(NULL, 0), g_hash_table_new_full(NULL, NULL, NULL, history_free),
                         .naming_lock = PTHREAD_MUTEX_INITIALIZER};
    apply_name(machine, 0, g_string_chunk_insert_const(recording->texts, "swapper"), 0);
    replay(machine, recording->side_band);
    address_space_seal(machine->kernel);
    g_hash_table_foreach(machine->threads, seal_history, NULL);
    return machine;
}

void machine_free(Machine *machine)
{
    if (!machine)
        return;
    g_array_unref(machine->instants);
    object_list_clear(&machine->objects);
    address_space_free(machine->kernel);
    g_hash_table_unref(machine->threads);
    g_free(machine);
}

EpochSpan machine_epoch_at(const Machine *machine, Instant instant)
{
    EpochSpan span = {.before = {UINT64_MAX, UINT64_MAX}};
    for (Epoch high = machine->instants->len; span.epoch < high;) {
        const Epoch middle = span.epoch + (high - span.epoch) / 2;
        const Instant change = g_array_index(machine->instants, Instant, middle);
        if (instant_before(change, instant)) {
            span.epoch = middle + 1;
            span.after = change;
        } else {
            high = middle;
            span.before = change;
        }
    }
    return span;
}

static const Stretch *stretch_at(const Machine *machine, uint32_t tid, Epoch epoch)
{
    const GArray *history = g_hash_table_lookup(machine->threads, GUINT_TO_POINTER(tid));
    size_t low = 0, high = history ? history->len : 0;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (g_array_index(history, Stretch, middle).since <= epoch)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &g_array_index(history, Stretch, low - 1) : NULL;
}

static const char *name_of_unnamed(Machine *machine, uint32_t tid)
{
    const char *_Atomic *recent = &machine->recent_names[tid % RECENT_NAMES];
    const char *name = atomic_load(recent);
    if (name && strtol(name + 1, NULL, 10) == (int)tid)
        return name;
    char text[16];
    g_snprintf(text, sizeof text, ":%d", (int)tid);
    pthread_mutex_lock(&machine->naming_lock);
    name = g_string_chunk_insert_const(machine->objects.recording->texts, text);
    pthread_mutex_unlock(&machine->naming_lock);
    atomic_store(recent, name);
    return name;
}

ThreadState machine_thread_at(Machine *machine, uint32_t pid, uint32_t tid, Epoch epoch)
{
    const Stretch *thread = stretch_at(machine, tid, epoch);
    const Stretch *leader = pid == tid ? thread : stretch_at(machine, pid, epoch);
    ThreadState state = {.process_name = leader ? leader->last_name : NULL,
                         .space = leader ? leader->space : NULL};
    state.name = thread && thread->name ? thread->name : name_of_unnamed(machine, tid);
    state.last_name = thread && thread->name ? thread->last_name : state.name;
    return state;
}
