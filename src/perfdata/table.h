/* A samples table (docs/samples.md), parsed.
 *
 * Text is far slower to read than records, so a table is parsed once, when it is opened, and its lines are
 * kept as numbers. All that is distinct is numbered in order of first sight, whichever thread parsed it. */
#pragma once

#include "base/interner.h"
#include "base/mapped_file.h"
#include "base/progress.h"
#include "base/text_pool.h"
#include "perfdata/event.h"
#include "perfdata/table_format.h"

#define NO_TABLE_NODE UINT32_MAX

/* By TableColumn. A text is a pointer, equal for equal texts and NULL for an empty one. */
typedef struct {
    uint64_t cells[TABLE_COLUMNS];
    uint64_t event; /* its index among the recording's */
} TableContext;

typedef struct {
    uint64_t build_id, offset, object, name, symbol_offset; /* three are texts, as in a context */
    uint64_t mark; /* pack_pair(index in TABLE_MODE_LETTERS, MARK_ bits) */
} TableFrame;

typedef struct {
    uint64_t time, cost, samples;
    uint32_t context, node;
} TableLine;

typedef struct {
    Interner contexts; /* TableContext; its cells are the key */
    Interner frames;   /* TableFrame */
    Interner nodes;    /* pack_pair(caller, frame) */
} TableValues;

typedef struct SampleTable {
    TableValues values;
    GArray *lines; /* of TableLine, in the order of the file */
    TextPool *texts;
    uint64_t samples;
    bool is_timed;  /* some line has a time */
    bool has_dates; /* every time counts from 1970 */
} SampleTable;

static inline const char *table_text(uint64_t word)
{
    return GSIZE_TO_POINTER(word);
}

/* Whether a file is meant as a table. If it is only the start of one, `is_whole` gives the benefit of doubt.
 */
bool table_is_recognised(Bytes start, bool is_whole);

/* Adds its events to `events`, which is empty. */
SampleTable *sample_table_read(const MappedFile *file, EventList *events, unsigned jobs,
                               const Progress *progress, GError **error);
void sample_table_free(SampleTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SampleTable, sample_table_free)
