#include "binary/folder_index.h"

#include "base/parallel.h"
#include "binary/elf_image.h"

#include <fts.h>

typedef struct {
    const char *path, *name;
    BuildId id;
} Entry;

struct FolderIndex {
    char **folders;
    Once once;
    GArray *entries;
    GStringChunk *paths;
};

FolderIndex *folder_index_new(const GPtrArray *folders)
{
    const size_t count = folders ? folders->len : 0;
    FolderIndex *index = g_new(FolderIndex, 1);
    *index = (FolderIndex){g_new0(char *, count + 1), ONCE_INIT, g_array_new(FALSE, FALSE, sizeof(Entry)),
                           g_string_chunk_new(4096)};
    for (size_t i = 0; i < count; i++)
        index->folders[i] = g_strdup(folders->pdata[i]);
    return index;
}

void folder_index_free(FolderIndex *index)
{
    g_strfreev(index->folders);
    g_array_unref(index->entries);
    g_string_chunk_free(index->paths);
    g_free(index);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void add_folder(FolderIndex *index, char *folder)
{
    /* Links to files count, but links to folders are not followed: one may lead to the whole disk. */
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (!walk)
        return;
    for (const FTSENT *file; (file = fts_read(walk));) {
        if (file->fts_info != FTS_F && file->fts_info != FTS_SL)
            continue;
        const char *path = g_string_chunk_insert(index->paths, file->fts_path);
        const Entry entry = {path, path + strlen(path) - file->fts_namelen, elf_file_build_id(path)};
        g_array_append_val(index->entries, entry);
    }
    fts_close(walk);
}

GPtrArray *folder_index_find(FolderIndex *index, const BuildId *id, const char *name)
{
    if (once_begin(&index->once)) {
        for (char **folder = index->folders; *folder; folder++)
            add_folder(index, *folder);
        once_end(&index->once);
    }
    GPtrArray *paths = g_ptr_array_new();
    for (size_t i = 0; i < index->entries->len; i++) {
        const Entry *entry = &g_array_index(index->entries, Entry, i);
        if (build_id_matches(id, &entry->id) || g_strcmp0(name, entry->name) == 0)
            g_ptr_array_add(paths, (char *)entry->path);
    }
    return paths;
}
