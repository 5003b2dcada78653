#include "base/csv.h"

#include "base/text.h"

#include <string.h>

GString *csv_number(Csv *csv)
{
    if (csv->needs_comma)
        g_string_append_c(csv->text, ',');
    csv->needs_comma = true;
    return csv->text;
}

void csv_text(Csv *csv, const char *text)
{
    const char first = text[strspn(text, " ")];
    g_autoptr(GString) cell = g_string_new(first && strchr("=+-@", first) ? "'" : "");
    text_append_printable(cell, text);
    /* Some locales' spreadsheets split at a semicolon, and what follows it could be a formula. */
    if (!strpbrk(cell->str, ",;\"")) {
        g_string_append(csv_number(csv), cell->str);
        return;
    }
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(csv_number(csv), "\"%s\"", cell->str);
}

void csv_end_row(Csv *csv)
{
    g_string_append(csv->text, "\r\n");
    csv->needs_comma = false;
}
