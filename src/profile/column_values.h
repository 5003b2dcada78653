/* What a sample has in each column of its context. */
#pragma once

#include "profile/fold.h"

/* Kept out of line, so that the loop of a plain report stays small. */
uint64_t rare_column_value(Folder *folder, const Sample *sample, Column column);

/* The weight is one number, or else three of 32, 16 and 16 bits. */
static inline uint64_t weight_of(const Sample *sample, Column column)
{
    if (!(sample->event->sample_type & PERF_SAMPLE_WEIGHT_STRUCT))
        return column == COLUMN_WEIGHT1 ? sample->weight : 0;
    return column == COLUMN_WEIGHT1   ? (uint32_t)sample->weight
           : column == COLUMN_WEIGHT2 ? (uint16_t)(sample->weight >> 32)
                                      : sample->weight >> 48;
}

static inline uint64_t column_value(Folder *folder, const Sample *sample, Column column)
{
    switch (column) {
    case COLUMN_EVENT:
        return sample->event->index;
    case COLUMN_COMM:
        return (uintptr_t)folder->tracker.thread.name;
    case COLUMN_PID:
        return sample->pid;
    case COLUMN_TID:
        return sample->tid;
    case COLUMN_LAST_COMM:
        return (uintptr_t)folder->tracker.thread.last_name;
    case COLUMN_CPU:
        return sample->cpu;
    case COLUMN_TIME:
        return sample->time;
    case COLUMN_PAYLOAD:
        return folder->cutter ? (uintptr_t)payload_cut(folder->cutter, sample) : 0;
    case COLUMN_STACK_END:
        return folder->frames.end;
    default:
        return rare_column_value(folder, sample, column);
    }
}
