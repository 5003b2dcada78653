/* What tells the frames of a call graph apart, and what they are called.
 *
 * A name is a frame class of a grouping whose first key is the function. */
#pragma once

#include "query/graph_options.h"
#include "query/grouping.h"

Grouping *graph_names_new(const Selection *selection, GraphKey key);

/* The same as the value of `symbol_key`. */
KeyValue graph_name_function(const Grouping *names, uint32_t name);

/* The order of branches that cost the same. As in perf, it is by falling address, or line as text. */
int graph_names_compare(const Grouping *names, uint32_t left, uint32_t right);

/* Such as "parse lexer.c:12 (inlined)". It is not yet made safe for a terminal. */
void graph_name_append(GString *to, const Grouping *names, uint32_t name, NameStyle style);
