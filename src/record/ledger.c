#include "record/ledger.h"

#include "perfdata/side_band.h"

typedef struct {
    SideBand about; /* without its text; for an exit, only the time and the thread */
    bool is_exit, is_kept;
    uint16_t size;
    uint8_t record[];
} Entry;

struct Ledger {
    GPtrArray *entries;
    GStringChunk *texts; /* which nothing reads */
};

/* What is known of a thread id, on the way back through time. */
typedef struct {
    uint32_t pid;
    bool has_ended;
    bool is_needed;    /* by a sample, or by a child */
    bool is_mentioned; /* by a record that stays, so its exit must too */
    bool is_renamed;
    GHashTable *remapped; /* the size of the later maps, by their start and by the complement of their end */
} Thread;

Ledger *ledger_new(void)
{
    return g_memdup2(&(Ledger){g_ptr_array_new_with_free_func(g_free), g_string_chunk_new(4096)},
                     sizeof(Ledger));
}

void ledger_free(Ledger *ledger)
{
    g_ptr_array_unref(ledger->entries);
    g_string_chunk_free(ledger->texts);
    g_free(ledger);
}

void ledger_add(Ledger *ledger, const Record *record, uint64_t time)
{
    const bool is_exit = record->type == PERF_RECORD_EXIT;
    Record readable = *record;
    readable.type = is_exit ? PERF_RECORD_FORK : record->type; /* they have one layout */
    SideBand about;
    if (!side_band_read(&readable, ledger->texts, &about))
        return;
    about.instant.time = time;
    about.text = NULL;
    Entry *entry = g_malloc(sizeof *entry + record->size);
    *entry = (Entry){about, is_exit, .size = record->size};
    memcpy(entry->record, record->body.at - RECORD_HEADER_SIZE, record->size);
    g_ptr_array_add(ledger->entries, entry);
}

static void forget_maps(Thread *thread)
{
    g_clear_pointer(&thread->remapped, g_hash_table_unref);
}

static void thread_free(void *thread)
{
    forget_maps(thread);
    g_free(thread);
}

static Thread *thread_of(GHashTable *threads, uint32_t id)
{
    Thread *thread = g_hash_table_lookup(threads, GUINT_TO_POINTER(id));
    if (!thread) {
        thread = g_new(Thread, 1);
        *thread = (Thread){.pid = id};
        g_hash_table_insert(threads, GUINT_TO_POINTER(id), thread);
    }
    return thread;
}

static void find_needed(const Ledger *ledger, const LedgerNeeds *needs, GHashTable *threads)
{
    for (size_t i = 0; i < ledger->entries->len; i++) {
        const Entry *entry = g_ptr_array_index(ledger->entries, i);
        thread_of(threads, entry->about.pid);
        if (entry->about.kind == SIDE_BAND_FORK || entry->about.kind == SIDE_BAND_NAME) {
            Thread *thread = thread_of(threads, entry->about.tid);
            thread->pid = entry->about.pid;
            thread->has_ended = entry->is_exit && entry->about.instant.time < needs->settled;
        }
    }
    GHashTableIter all;
    g_hash_table_iter_init(&all, threads);
    for (void *id, *value; g_hash_table_iter_next(&all, &id, &value);) {
        Thread *thread = value;
        if (!thread->has_ended || g_hash_table_contains(needs->sampled, id))
            thread->is_needed = thread_of(threads, thread->pid)->is_needed = true;
    }
}

/* A region that grows is announced again, with one of its ends unchanged. */
static bool is_remapped(Thread *process, uint64_t start, uint64_t size)
{
    if (!process->remapped)
        process->remapped = g_hash_table_new(NULL, NULL);
    void *const keys[] = {GSIZE_TO_POINTER(start), GSIZE_TO_POINTER(~(start + size))};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (GPOINTER_TO_SIZE(g_hash_table_lookup(process->remapped, keys[i])) >= MAX(size, 1))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        g_hash_table_insert(process->remapped, keys[i], GSIZE_TO_POINTER(size));
    return false;
}

static bool keeps_name(Thread *thread, const SideBand *name, bool is_old)
{
    const bool is_exec = name->misc & PERF_RECORD_MISC_COMM_EXEC;
    const bool keeps = thread->is_needed && (is_exec || !thread->is_renamed);
    thread->is_renamed |= is_old;
    thread->is_needed &= !(is_old && is_exec);
    return keeps;
}

static bool keeps_fork(GHashTable *threads, const SideBand *fork, bool is_old)
{
    Thread *child = thread_of(threads, fork->tid);
    if (!child->is_needed)
        return false;
    /* Anything earlier is about another thread that had the same id. */
    child->is_needed = !is_old;
    Thread *process = thread_of(threads, fork->parent.pid), *parent = thread_of(threads, fork->parent.tid);
    process->is_needed = parent->is_needed = true;
    parent->is_renamed = false;
    if (fork->pid != fork->parent.pid)
        forget_maps(process);
    return true;
}

/* Entries come here from the latest to the earliest. */
static bool keeps(GHashTable *threads, Thread *kernel, const SideBand *about, bool is_old)
{
    Thread *process = thread_of(threads, about->pid);
    switch (about->kind) {
    case SIDE_BAND_MAP:
        return process->is_needed && !(is_old && is_remapped(process, about->map.start, about->map.size));
    case SIDE_BAND_NAME:
        return keeps_name(thread_of(threads, about->tid), about, is_old);
    case SIDE_BAND_FORK:
        return keeps_fork(threads, about, is_old);
    case SIDE_BAND_KERNEL_CODE:
        return !is_old || !(is_remapped(kernel, about->code.start, about->code.size) || about->code.is_gone);
    }
    return true;
}

static int compare_times(const void *left, const void *right)
{
    const uint64_t a = (*(Entry *const *)left)->about.instant.time,
                   b = (*(Entry *const *)right)->about.instant.time;
    return (a > b) - (a < b);
}

void ledger_prune(Ledger *ledger, const LedgerNeeds *needs)
{
    g_string_chunk_clear(ledger->texts);
    g_ptr_array_sort(ledger->entries, compare_times);
    g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free);
    find_needed(ledger, needs, threads);
    Thread kernel = {0};
    for (size_t i = ledger->entries->len; i-- > 0;) {
        Entry *entry = g_ptr_array_index(ledger->entries, i);
        const SideBand *about = &entry->about;
        entry->is_kept =
            !entry->is_exit && keeps(threads, &kernel, about, about->instant.time < needs->oldest);
        if (entry->is_kept)
            thread_of(threads, about->pid)->is_mentioned = thread_of(threads, about->tid)->is_mentioned =
                true;
    }
    forget_maps(&kernel);

    size_t count;
    g_autofree Entry **entries = (Entry **)g_ptr_array_steal(ledger->entries, &count);
    for (size_t i = 0; i < count; i++) {
        Entry *entry = entries[i];
        const bool is_recent = entry->about.instant.time >= needs->settled;
        if (entry->is_kept ||
            (entry->is_exit && (is_recent || thread_of(threads, entry->about.tid)->is_mentioned)))
            g_ptr_array_add(ledger->entries, entry);
        else
            g_free(entry);
    }
}

void ledger_write(const Ledger *ledger, GString *to)
{
    for (size_t i = 0; i < ledger->entries->len; i++) {
        const Entry *entry = g_ptr_array_index(ledger->entries, i);
        g_string_append_len(to, (const char *)entry->record, entry->size);
    }
}
