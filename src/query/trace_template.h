/* A tracepoint's `print fmt`, cut into pieces of one conversion each.
 *
 * So a field can be printed as the kernel prints it, and alone: that needs only the fields which its own
 * pieces read, and one piece that cannot be printed does not spoil the others. */
#pragma once

#include "perfdata/tracing_data.h"

enum { WIDEST_CONVERSION = 999 };

/* How to print a number that a piece shows as it is, with a conversion such as "%08llx". */
typedef struct {
    char letter; /* d, u or x; 0 for any other piece */
    char filler;
    bool is_long;
    unsigned width;
} PlainNumber;

typedef struct {
    char *before;      /* the literal text that precedes it */
    char *conversion;  /* such as "%08lx", as a 64-bit machine would spell it; NULL for the text at the end */
    char *arguments;   /* C expressions: one, or two with a width of `*` */
    GPtrArray *fields; /* the TraceFields that they read */
    PlainNumber number;
} TracePiece;

/* Whether its argument is `before`, the name of its first field, and `after`. */
bool trace_piece_has_form(const TracePiece *piece, const char *before, const char *after);

/* Some neighbouring pieces, of which the first starts with `prefix` in place of its own text. */
typedef struct {
    const TracePiece *first;
    size_t count; /* 0 if the template does not show what was asked for */
    const char *prefix, *suffix;
    size_t suffix_length;
} TraceSpan;

/* An array of TracePiece, which is empty if the format's print is damaged. */
GArray *trace_template_new(const TraceFormat *format, unsigned long_size);

TraceSpan trace_template_whole(const GArray *pieces);

/* What follows "NAME=", or else a piece that prints the field and nothing more. */
TraceSpan trace_template_field(const GArray *pieces, const TraceField *field);
