/* Writing an archive: a recording, and the files that give it names. See record/layout.h. */
#pragma once

#include "perfdata/recording.h"

typedef struct {
    char *name;   /* within the archive */
    char *source; /* where it came from, for the user */
    Bytes bytes;
    char *copy; /* what `bytes` points to, for a file that had to be read */
    bool is_recording;
} PackedFile;

/* Returns an array of PackedFile: the recording, then the verified files of `binaries`, each once, by name.
 */
GArray *pack_list(const Recording *recording, const GPtrArray *binaries, GError **error);

/* Writes them to `path`, whole or not at all, and for its owner alone to read. */
bool pack_write(const char *path, const GArray *files, unsigned jobs, const Progress *progress,
                GError **error);
