/* The recorded machine's threads and address spaces, over the whole recording.
 *
 * It is made by replaying the side-band and any jitdump files in order, and does not change after that. */
#pragma once

#include "process/objects.h"

enum { RECENT_NAMES = 4096 };

typedef struct Machine {
    GArray *instants; /* at which each epoch ends */
    ObjectList objects;
    AddressSpace *kernel;
    GHashTable *threads; /* by thread id, all who have had it */
    pthread_mutex_t naming_lock;
    const char
        *_Atomic recent_names[RECENT_NAMES]; /* of unnamed threads, so that few samples take the lock */
} Machine;

Machine *machine_new(const Recording *recording, BinaryStore *binaries);
void machine_free(Machine *machine);

/* The time in which nothing changes. */
typedef struct {
    Epoch epoch;
    Instant after, before;
} EpochSpan;

EpochSpan machine_epoch_at(const Machine *machine, Instant instant);

typedef struct {
    const char *name, *last_name; /* equal names are one pointer */
    const char *process_name;     /* the last name of its process's first thread, or NULL */
    const AddressSpace *space;    /* NULL for a process that nothing is known about */
} ThreadState;

ThreadState machine_thread_at(Machine *machine, uint32_t pid, uint32_t tid, Epoch epoch);
