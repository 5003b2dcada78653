/* One thread's share of a table's lines.
 *
 * Most of a line's text has been seen before. So a context, a stack and a frame are each looked up by a
 * 128-bit digest of their text, and parsed only if that is new. */
#pragma once

#include "perfdata/table.h"
#include "perfdata/table_cells.h"

enum { FRAME_WORDS = sizeof(TableFrame) / sizeof(uint64_t) };

typedef struct {
    const TableLayout *layout;
    TextPool *texts;
    TableValues values;
    Interner known_contexts, known_stacks, known_frames; /* Known, by digest */
    GArray *cells, *items[TABLE_LISTS];
    GString *unquoted, *text;
} TableParser;

TableValues table_values_new(void);
void table_values_clear(TableValues *values);

TableParser *table_parser_new(const TableLayout *layout, TextPool *texts);
void table_parser_free(TableParser *parser);

/* The line's context and node are the parser's own. */
bool table_parse_line(TableParser *parser, Bytes text, TableLine *line, GError **error);

/* A context's group, as its name and then its members. NULL, with an error, if it is faulty. */
char **table_parse_group(const char *cell, GError **error);

/* Makes the events that the lines name, and gives each context its own. */
bool table_add_events(SampleTable *table, EventList *events, GError **error);
