/* The threads that a recording tells of, as a family tree. */
#pragma once

#include "process/machine.h"

typedef struct {
    uint32_t pid, tid;
    uint32_t parent; /* the thread that started it; UINT32_MAX if that was not recorded */
    uint32_t depth;
    ThreadState state; /* at its end */
    Epoch end;
} Task;

/* Returns an array of Task, each followed by its descendants. An id that was used again has several. */
GArray *tasks_list(const Recording *recording, Machine *machine);

/* Returns an array of Mapping: what was left of each one at the task's end, in order of address. */
GArray *task_mappings(const Task *task);
