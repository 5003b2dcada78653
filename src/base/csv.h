/* Writes CSV as RFC 4180 has it, with cells that no spreadsheet takes for a formula. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GString *text;
    bool needs_comma;
} Csv;

/* Control characters become escapes, and text that starts like a formula gets an apostrophe before it. */
void csv_text(Csv *csv, const char *text);

/* Starts a cell, and returns the string to append a number to. */
GString *csv_number(Csv *csv);

void csv_end_row(Csv *csv);
