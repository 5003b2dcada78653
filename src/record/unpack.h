/* Opening an archive. It is unpacked into a private scratch folder, which goes away with the process. Only
 * regular files are ever made there, so no name can lead out of it. */
#pragma once

#include "base/progress.h"
#include "record/sweeper.h"

typedef struct {
    char *folder;    /* NULL, like the others, if nothing was unpacked */
    char *recording; /* to open in place of the archive */
    char *symfs;
    Sweeper sweeper;
    const char
        *within; /* set before: another archive's folder to unpack in, which spares a sweeper; or NULL */
} Unpacked;

/* Succeeds without doing anything if `path` is no archive. Unless `force`, another user's is refused. Start
 * with a zeroed `unpacked`, and clear it after a failure too. */
bool unpack_if_archive(Unpacked *unpacked, const char *path, bool force, const Progress *progress,
                       GError **error);

/* Replaces `*text`, which may be NULL, with one that calls the unpacked recording `name`. */
void unpacked_reword(const Unpacked *unpacked, const char *name, char **text);

void unpacked_clear(Unpacked *unpacked);
