/* Waiting time in words: the totals above a report's table, and each thread's life in `info`. */
#pragma once

#include "base/json.h"
#include "process/machine.h"
#include "query/table.h"

/* For a table of the off-cpu events. */
void waits_append_totals(GString *to, const Table *table);

void waits_append_lives(GString *to, const Recording *recording, Machine *machine);
void waits_append_json(Json *json, const Recording *recording, Machine *machine);
