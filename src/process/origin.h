/* Where and when a recording's binaries ran, as far as its header and the times of files tell. */
#pragma once

#include "process/objects.h"

/* Adds the machine and the time of the recording. */
void origin_add(const ObjectList *list, BinaryIdentity *identity);

/* The same, and the build id that the header lists for the path. */
BinaryIdentity origin_complete(const ObjectList *list, BinaryIdentity identity, bool has_binary);

/* `perf record --kcore` writes a folder with the recording and a copy of the kernel's code. Returns the path
 * of that copy, to be freed, or NULL. */
char *origin_kcore_dir(const ObjectList *list);

/* The latest time of day that a record's time can stand for, since the recording was written after its last
 * record. File times lag by up to a tick, and the two clocks may drift. */
int64_t origin_latest_time_of_day(const ObjectList *list, uint64_t time);

/* 0 unless the file that would give the names was written after `mapped`. */
int64_t origin_time_of_overwriting(const ObjectList *list, BinaryIdentity identity, int64_t mapped);
