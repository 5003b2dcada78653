/* Notices that a mapped file has shrunk or been written over, and then ends the process with its name.
 *
 * A mapping shows what is in the file now, not what was checked earlier. So whatever is about to show a
 * result first asks whether all files are as they were. A file that was renamed, replaced or removed is: the
 * mapping keeps the old one. So is one that only grew, as those of a running perf or JIT compiler do. */
#pragma once

#include "base/mapped_file.h"

/* Every MappedFile is watched from its opening until it is freed. */
void file_watch_add(const MappedFile *file, int descriptor, const char *name);
void file_watch_remove(const MappedFile *file);

/* Returns only if no file has changed while it was mapped. */
void file_watch_check(void);

/* From now on, a crash that a changed file has caused ends the same way. Reading past a file's new end is
 * one, by SIGBUS. Any other crash gives the terminal back and takes its course. */
void file_watch_catch_crashes(void);

/* The ending itself, for a file that is read in another way. */
G_NORETURN void end_for_changed_file(const char *name);
