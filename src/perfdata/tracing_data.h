/* What a recording says about its tracepoints: the `format` file of each, as perf copied it from tracefs.
 *
 * A format names the fields of a sample's payload, and tells how the kernel would print them. What is damaged
 * counts as absent: a field, a format, or the rest of the data. */
#pragma once

#include "perfdata/header.h"

enum { MAX_PAYLOAD = 65536 };

typedef enum {
    TRACE_NUMBER,   /* of 1, 2, 4 or 8 bytes */
    TRACE_ARRAY,    /* in place; one of size 0 takes the rest of the payload */
    TRACE_DATA_LOC, /* a length, and an offset from the payload's start */
    TRACE_REL_LOC,  /* a length, and an offset from the field's end */
} TraceFieldKind;

typedef struct {
    const char *name, *type; /* the type is without `__data_loc`, `__rel_loc` and brackets */
    TraceFieldKind kind;
    uint32_t offset, size;
    uint32_t length; /* an array's number of elements; 0 if that is not stated */
    bool is_signed;
    bool is_common; /* every event has it */
    bool is_text;   /* an array of char */
} TraceField;

typedef struct {
    const char *name;  /* such as "sched:sched_switch" */
    const char *print; /* what follows "print fmt:"; may be empty */
    GArray *fields;    /* of TraceField */
} TraceFormat;

typedef struct {
    bool swapped;
    unsigned long_size;
    GHashTable *formats;   /* by id; only those of recorded events */
    const char *constants; /* lines that give the kernel's constant strings by address */
    GStringChunk *texts;
    GPtrArray *homes; /* if the header is a combined one: each event's own TracingData, or NULL */
} TracingData;

/* Never fails: a recording without tracing data has no formats. */
TracingData *tracing_data_read(const Header *header);
void tracing_data_free(TracingData *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TracingData, tracing_data_free)

/* NULL for an event that is no tracepoint, or whose format was not recorded. */
const TraceFormat *tracing_data_format(const TracingData *data, const Event *event);

/* Whether a payload means the same by both. Either may be NULL. */
bool trace_formats_equal(const TraceFormat *a, const TraceFormat *b);

/* Names the tracepoints that the recording itself does not. */
void tracing_data_name_events(Header *header);

static inline const TraceField *trace_format_field(const TraceFormat *format, size_t index)
{
    return &g_array_index(format->fields, TraceField, index);
}

/* A field's contents. `data` is NULL if the payload lacks them. */
static inline Bytes trace_field_bytes(const TraceField *field, Bytes payload, bool swapped)
{
    const bool takes_rest = !field->size && field->offset <= payload.size;
    Cursor cursor = cursor_within(payload, field->offset,
                                  takes_rest ? payload.size - field->offset : field->size, swapped);
    if (!cursor.overrun && (field->kind == TRACE_DATA_LOC || field->kind == TRACE_REL_LOC)) {
        const uint32_t place = cursor_u32(&cursor);
        const uint32_t base = field->kind == TRACE_REL_LOC ? field->offset + field->size : 0;
        cursor = cursor_within(payload, base + (place & 0xffff), place >> 16, swapped);
    }
    return cursor.overrun ? (Bytes){0} : (Bytes){cursor.at, cursor_left(&cursor)};
}

/* The value of a TRACE_NUMBER, extended by its sign if it has one. */
uint64_t trace_field_number(const TraceField *field, Bytes contents, bool swapped);
