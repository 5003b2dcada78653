/* What a recording says about itself. A file has it before and after the records; a pipe, among them. */
#pragma once

#include "perfdata/event.h"
#include "perfdata/format.h"

typedef struct {
    bool swapped;
    bool is_pipe;
    EventList events;
    GPtrArray *homes; /* if combined: for each event, the Header of the first part that has it; else NULL */
    GHashTable *build_ids; /* recorded path to BuildId */

    /* Each feature's bytes, or none. They stay valid while the recording is open. */
    Bytes features[FEATURES];

    Bytes records;      /* the part of the main file that holds records */
    bool is_unfinished; /* the recorder never completed the header, or the file was cut */
} Header;

void header_init(Header *header);
void header_clear(Header *header);

/* Whether a file that starts with these bytes may be a recording. If not, the error says what it is. */
bool header_check_magic(Bytes start, GError **error);

bool header_read(Header *header, Bytes file, GError **error);

/* Takes in what a record from perf itself says about the recording. Other records are ignored. */
bool header_apply_record(Header *header, const Record *record, GError **error);
