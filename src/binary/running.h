/* What the system that we run on can say about a recording that may have been made on it. */
#pragma once

#include "binary/store.h"

#include <sys/stat.h>

bool may_be_this_host(const BinaryIdentity *identity);

BuildId running_kernel_id(void);

/* Whether the recording may be of the running kernel, by its release or, if it has none, by its time. */
bool may_be_running_kernel(const BinaryIdentity *identity);

/* The root folder of the process that mapped the binary, or NULL unless that very process still runs. */
char *running_process_root(const BinaryIdentity *identity);

/* The id by which a process knows itself, which is another inside a container. */
uint32_t running_process_own_id(uint32_t pid);

/* Whether inode and times show that the file at `path` is not what the recording mapped there. */
bool is_replaced_file(const BinaryIdentity *identity, const char *path, const struct stat *status);

/* When the file that is now at the path was written, if that was before the recording ended and it may have
 * been taken for the mapped one; else 0. */
int64_t file_written_at(const BinaryIdentity *identity);
