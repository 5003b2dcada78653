/* A long text whose pages are made side by side, and written in order. */
#pragma once

#include "base/output.h"

enum { MOST_PAGE_MAKERS = 6 }; /* more only wait for the one that writes */

/* Appends what the items from `first` up to `end` say. `worker` is below MOST_PAGE_MAKERS, and no two calls
 * that run at once share it. */
typedef void PageMaker(void *context, GString *to, size_t first, size_t end, unsigned worker);

/* Stops early once the output has failed. */
void pages_write(Output *output, unsigned jobs, size_t item_count, PageMaker *make, void *context);
