/* The files under the folders of --search-path, by build id and by name. The folders are walked once, when
 * the first file is asked for. Thread-safe. */
#pragma once

#include "base/build_id.h"

#include <glib.h>

typedef struct FolderIndex FolderIndex;

/* Copies the names of the folders. NULL stands for none. */
FolderIndex *folder_index_new(const GPtrArray *folders);
void folder_index_free(FolderIndex *index);

/* A new array of the paths, which the index owns, of the files that have this id or this name. Either may be
 * absent. */
GPtrArray *folder_index_find(FolderIndex *index, const BuildId *id, const char *name);
