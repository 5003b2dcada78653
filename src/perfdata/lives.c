#include "perfdata/lives.h"

#include "base/sort.h"
#include "perfdata/sample.h"
#include "perfdata/switches.h"

enum { MOST_MISSED_PERCENT = 2 };

typedef enum { UNSEEN, FORKED, RUNNING, WAITING, ENDED } State;

typedef struct {
    Life life; /* up to the start of the present stretch */
    State state;
    WaitKind reason;
    uint32_t cpu;
    const Mark *stack; /* of the present or the coming wait; or NULL */
} Thread;

typedef struct {
    Waits *waits;
    const LifeEvidence *evidence;
    GHashTable *threads;
    SortItem *losses; /* by their ends, each with the earliest start of it and of all later ones */
    size_t loss_count;
    uint64_t departures, missed_arrivals;
} Follower;

static uint64_t latest_time(GHashTable *times, uint64_t key)
{
    const Mark *mark = g_hash_table_lookup(times, GSIZE_TO_POINTER(key));
    return mark ? mark->time : 0;
}

/* A loss began some time after the last mark that is known to be from the same buffer. */
static void find_losses(Follower *follower)
{
    const GArray *marks = follower->evidence->marks;
    GArray *losses = g_array_new(FALSE, FALSE, sizeof(SortItem));
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL), by_cpu = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < marks->len; i++) {
        Mark *mark = &g_array_index(marks, Mark, i);
        if (mark->kind == MARK_LOST) {
            const SortItem loss = {mark->time,
                                   MAX(latest_time(by_id, mark->id), latest_time(by_cpu, mark->cpu))};
            g_array_append_val(losses, loss);
        }
        if (mark->id)
            g_hash_table_insert(by_id, GSIZE_TO_POINTER(mark->id), mark);
        if (mark->cpu != NOT_RECORDED)
            g_hash_table_insert(by_cpu, GSIZE_TO_POINTER(mark->cpu), mark);
    }
    follower->loss_count = losses->len;
    follower->losses = (void *)g_array_free(losses, FALSE);
    for (size_t i = follower->loss_count; i > 1; i--)
        follower->losses[i - 2].value = MIN(follower->losses[i - 2].value, follower->losses[i - 1].value);
}

static bool has_loss(const Follower *follower, uint64_t from, uint64_t to)
{
    const size_t next = first_key_from(follower->losses, follower->loss_count, from + 1);
    return next < follower->loss_count && follower->losses[next].value < to;
}

static void add_wait(const Follower *follower, Thread *thread, uint64_t length)
{
    const Wait wait = {thread->life.to,  length,           thread->stack ? thread->stack->position : 0,
                       thread->life.pid, thread->life.tid, thread->cpu,
                       thread->reason};
    g_array_append_val(thread->stack ? follower->waits->sampled : follower->waits->unsampled, wait);
    thread->life.times[life_part_of(thread->reason)] += length;
}

static bool is_off_cpu(State state)
{
    return state == WAITING || state == FORKED;
}

/* Ends the present stretch. `found` is the state that the thread turns out to be in; UNSEEN if nothing tells.
 */
static void end_stretch(Follower *follower, Thread *thread, uint64_t time, State found)
{
    const uint64_t length = time - thread->life.to;
    if (found == UNSEEN || is_off_cpu(found) != is_off_cpu(thread->state) ||
        has_loss(follower, thread->life.to, time))
        thread->life.times[LIFE_UNKNOWN] += length;
    else if (found == RUNNING)
        thread->life.times[LIFE_RUNNING] += length;
    else if (length)
        add_wait(follower, thread, length);
    thread->life.to = time;
}

static void end_life(const Follower *follower, Thread *thread)
{
    if (thread->state != UNSEEN && thread->state != ENDED && thread->life.to > thread->life.from)
        g_array_append_val(follower->waits->lives, thread->life);
    thread->state = ENDED;
}

static void begin_life(Thread *thread, uint32_t pid, uint64_t time, State state)
{
    /* A new thread can run at once, so it waits only for a processor. */
    *thread = (Thread){{pid, thread->life.tid, time, .to = time},
                       state,
                       state == FORKED ? WAIT_PREEMPTED : WAIT_ANY,
                       .cpu = NOT_RECORDED};
}

/* Of a thread that was there before the recording, the first mark tells what it has been doing. */
static void arrive(Follower *follower, Thread *thread, uint32_t pid, uint64_t time)
{
    if (thread->state == UNSEEN)
        begin_life(thread, pid, follower->evidence->first_time, WAITING);
    end_stretch(follower, thread, time, WAITING);
    thread->state = RUNNING;
    thread->stack = NULL;
}

static void meet_running(Follower *follower, Thread *thread, const Mark *mark)
{
    if (thread->state == UNSEEN)
        begin_life(thread, mark->pid, follower->evidence->first_time, RUNNING);
    end_stretch(follower, thread, mark->time, RUNNING);
    thread->state = RUNNING;
}

static void depart(Follower *follower, Thread *thread, const Mark *mark)
{
    follower->departures++;
    follower->missed_arrivals +=
        is_off_cpu(thread->state) && !has_loss(follower, thread->life.to, mark->time);
    if (thread->stack && ((thread->state == WAITING && thread->stack != mark) ||
                          has_loss(follower, thread->stack->time, mark->time)))
        thread->stack = NULL;
    meet_running(follower, thread, mark);
    thread->state = WAITING;
    thread->cpu = mark->cpu;
    thread->reason = follower->evidence->tells_preemption ? mark->reason
                     : thread->stack                      ? thread->stack->reason
                                                          : WAIT_ANY;
}

/* NULL for the idle task, whose absence is no wait, and for a thread that has lost its id in dying. */
static Thread *thread_of(Follower *follower, uint32_t tid)
{
    if (!tid || tid == NOT_RECORDED)
        return NULL;
    Thread *thread = g_hash_table_lookup(follower->threads, GUINT_TO_POINTER(tid));
    if (!thread) {
        thread = g_new(Thread, 1);
        *thread = (Thread){.life.tid = tid};
        g_hash_table_insert(follower->threads, GUINT_TO_POINTER(tid), thread);
    }
    return thread;
}

static void apply_stack(Follower *follower, Thread *thread, const Mark *mark)
{
    const bool has_records = follower->evidence->has_switch_records;
    const bool is_this_switch = has_records && thread->state == WAITING && thread->life.to == mark->time;
    if (!is_this_switch && (thread->state == UNSEEN || has_records))
        meet_running(follower, thread, mark);
    thread->stack = mark;
    if (!has_records)
        depart(follower, thread, mark);
}

static void apply(Follower *follower, Thread *thread, const Mark *mark)
{
    if (mark->kind == MARK_FORK) {
        end_life(follower, thread);
        begin_life(thread, mark->pid, mark->time, FORKED);
    } else if (mark->kind == MARK_EXEC && (thread->state == UNSEEN || thread->state == ENDED)) {
        /* A thread that calls exec takes over the id of its process's first. */
        begin_life(thread, mark->pid, mark->time, RUNNING);
    }
    if (thread->state == ENDED)
        return;
    thread->life.pid = mark->pid;
    if (mark->kind == MARK_IN) {
        arrive(follower, thread, mark->pid, mark->time);
    } else if (mark->kind == MARK_OUT) {
        depart(follower, thread, mark);
    } else if (mark->kind == MARK_STACK) {
        apply_stack(follower, thread, mark);
    } else if (mark->kind == MARK_EXIT) {
        meet_running(follower, thread, mark);
        end_life(follower, thread);
    }
}

/* The tracepoint names only the thread that comes in, so its process is looked up. */
static void hand_over(Follower *follower, const Mark *mark)
{
    Thread *next = thread_of(follower, mark->next_tid);
    if (next && next->state != ENDED)
        arrive(follower, next, waits_process_of(follower->waits, mark->next_tid), mark->time);
}

/* A thread that never ran may just not have been followed, as with --no-inherit. */
static void finish_thread(void *tid, void *pointer, void *context)
{
    (void)tid;
    Follower *follower = context;
    Thread *thread = pointer;
    if (thread->state == RUNNING || thread->state == WAITING)
        end_stretch(follower, thread, follower->evidence->last_time,
                    follower->evidence->end_is_lost ? UNSEEN : thread->state);
    end_life(follower, thread);
}

bool lives_follow(Waits *waits, const LifeEvidence *evidence)
{
    g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Follower follower = {waits, evidence, .threads = threads};
    find_losses(&follower);
    for (size_t i = 0; i < evidence->marks->len; i++) {
        const Mark *mark = &g_array_index(evidence->marks, Mark, i);
        Thread *thread = mark->kind == MARK_LOST ? NULL : thread_of(&follower, mark->tid);
        if (thread)
            apply(&follower, thread, mark);
        if (mark->kind == MARK_STACK && !evidence->has_switch_records)
            hand_over(&follower, mark);
    }
    g_hash_table_foreach(threads, finish_thread, &follower);
    g_free(follower.losses);
    return follower.missed_arrivals * 100 <= follower.departures * MOST_MISSED_PERCENT;
}
