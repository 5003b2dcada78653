/* Prints the values in tracepoint payloads: plainly, or through libtraceevent as the kernel would.
 *
 * Each thread needs a printer of its own, which remembers what the library said. */
#pragma once

#include "query/trace_library.h"

typedef struct TracePrinter TracePrinter;

/* `swapped` is that of the parser's tracing data. */
TracePrinter *trace_printer_new(TraceParser *parser, bool swapped);
void trace_printer_free(TracePrinter *printer);

/* A piece fails if the payload lacks a field that it reads, or if the library cannot evaluate it. It is then
 * "unknown" where other pieces show its fields; else, as for an empty span, nothing is appended and the
 * result is false. */
bool trace_print_span(TracePrinter *printer, GString *to, const TraceSpan *span, Bytes payload,
                      const Profile *profile);

/* Appends a number, a text or a list of bytes, or "unknown" if the payload lacks the field. */
void trace_print_raw(GString *to, const TraceField *field, Bytes payload, bool swapped);
