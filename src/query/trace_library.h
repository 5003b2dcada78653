/* Has libtraceevent print one piece of a tracepoint's format, as the kernel would.
 *
 * Its parser has state of its own, so threads take turns at that, and only one TraceParser may be in use at a
 * time. Printing changes only the handle, of which each thread has one. */
#pragma once

#include "profile/profile.h"
#include "query/trace_template.h"

typedef struct TraceParser TraceParser;
typedef struct TraceLibrary TraceLibrary;

/* `data` must outlive the result, as must the pieces that it is given. */
TraceParser *trace_parser_new(const TracingData *data);
void trace_parser_free(TraceParser *parser);

/* For one thread. */
TraceLibrary *trace_library_new(TraceParser *parser);
void trace_library_free(TraceLibrary *library);

/* The payload must have all of the piece's fields. Returns false if the library cannot evaluate it. The
 * profile gives the kernel's symbols, which are read on first use. */
bool trace_library_print(TraceLibrary *library, GString *to, const TracePiece *piece, Bytes payload,
                         const Profile *profile);
