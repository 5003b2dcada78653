/* A regular file, mapped for reading. No descriptor stays open. */
#pragma once

#include "base/cursor.h"

#include <glib.h>
#include <sys/stat.h>

typedef struct {
    Bytes bytes; /* `data` is NULL for an empty file */
    struct stat status;
} MappedFile;

/* Opens nothing but a regular file: never a FIFO, a device or a folder. A failure of the system has the
 * domain G_FILE_ERROR, so that callers can tell a missing file. */
MappedFile *mapped_file_open(const char *path, GError **error);

/* The same checks and errors, for a file that is to be streamed. Returns a descriptor, or -1. */
int regular_file_open(const char *path, GError **error);

/* The caller keeps `descriptor`. `name` is for messages. */
MappedFile *mapped_file_from_descriptor(int descriptor, const char *name, GError **error);

/* As in perf, an input that belongs to neither this user nor root needs --force. */
bool file_check_owner(const struct stat *status, const char *name, GError **error);

/* Gives back the memory of pages within `part`. They can still be read. */
void mapped_file_release(Bytes part);

/* The same with the pages around it that the kernel may have mapped along, for a file that is only read. */
void mapped_file_release_around(const MappedFile *file, Bytes part);

void mapped_file_free(MappedFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MappedFile, mapped_file_free)
