/* The marks from which waits are worked out: when threads started, left a processor, came back and ended, and
 * when records were lost. The file has them in no useful order. */
#pragma once

#include "perfdata/recording.h"

typedef enum {
    MARK_IN,
    MARK_OUT,
    MARK_STACK, /* a sample of sched:sched_switch, which comes just before its MARK_OUT */
    MARK_FORK,
    MARK_EXEC,
    MARK_EXIT,
    MARK_LOST, /* the time is when the loss ended */
} MarkKind;

typedef struct {
    uint64_t time, position;
    uint64_t id;            /* the event's, which tells the kernel's buffer; 0 if it is not known */
    uint32_t pid, tid, cpu; /* each may be NOT_RECORDED */
    uint32_t next_tid;      /* of MARK_STACK: the thread that took over */
    MarkKind kind;
    WaitKind reason; /* of MARK_OUT and MARK_STACK; WAIT_ANY if it is not known */
} Mark;

/* For the scan. Adds to the recording's marks, if the record is one. */
void marks_note_record(Recording *recording, const Record *record, uint64_t position);

/* Whether the event is sched:sched_switch, with the thread and time of each hit. */
bool event_is_switch(const Event *event);

/* Adds the marks of the samples and the side-band, and sorts them all by time. Returns the time of the first
 * and of the last mark or sample. */
void marks_complete(Recording *recording, unsigned jobs, uint64_t *first_time, uint64_t *last_time);
