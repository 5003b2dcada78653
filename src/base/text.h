/* Building text quickly, and keeping text from recordings and binaries harmless. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Control characters and bytes that are not UTF-8 become escapes such as \x1b. */
void text_append_printable(GString *to, const char *text);

/* The same, for what `text` already holds from `start` on. */
void text_make_printable(GString *text, size_t start);

/* The terminal cells that `length` bytes of printable text take. */
size_t text_width(const char *text, size_t length);

/* How many bytes from the start of printable text fit into `cells`. */
size_t text_fit(const char *text, size_t cells);

void text_append_repeated(GString *to, char character, size_t count);
void text_append_decimal(GString *to, uint64_t number);

/* Without a prefix, and padded with zeros to at least `digits`. */
void text_append_hex(GString *to, uint64_t number, unsigned digits);

void text_append_fixed(GString *to, double number, int decimals);

/* As printf's "%.2f" gives 100 * part / whole; 0.00 if `whole` is 0. */
void text_append_percent(GString *to, uint64_t part, uint64_t whole);
