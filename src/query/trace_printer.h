/* Prints the values in tracepoint payloads: plainly, or through libtraceevent as the kernel would.
 *
 * The library keeps state of its own, so only one thread at a time may use any printer. */
#pragma once

#include "profile/profile.h"
#include "query/trace_template.h"

typedef struct TracePrinter TracePrinter;

/* `data` must outlive the printer, as must the pieces that it is given. */
TracePrinter *trace_printer_new(const TracingData *data);
void trace_printer_free(TracePrinter *printer);

/* Appends nothing and returns false if the span is empty, if the payload lacks a field that it reads, or if
 * the library cannot evaluate it. The profile gives the kernel's symbols, which are read on first use. */
bool trace_print_span(TracePrinter *printer, GString *to, const TraceSpan *span, Bytes payload,
                      const Profile *profile);

/* Appends a number, a text or a list of bytes, or "unknown" if the payload lacks the field. */
void trace_print_raw(GString *to, const TraceField *field, Bytes payload, bool swapped);
