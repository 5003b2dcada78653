/* The parts of a filter that go by where, when and by whom a sample was taken. Each fails if it leaves none.
 */
#pragma once

#include "query/selection.h"

bool select_cpus_and_times(Selection *selection, const Filter *filter, GError **error);
bool select_threads_and_sockets(Selection *selection, const Filter *filter, GError **error);

/* For any step: fails if the selection is now empty. */
bool selection_check_left(const Selection *selection, const char *label, GError **error);
