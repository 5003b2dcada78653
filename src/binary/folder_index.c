#include "binary/folder_index.h"

#include "base/ending.h"
#include "base/parallel.h"
#include "binary/elf_image.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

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

static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int is_child(const struct dirent *entry)
{
    return !g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, "..");
}

/* Links to files count, but links to folders are not followed unless named: one may lead to the whole disk.
 */
static void add_path(FolderIndex *index, const char *path, bool is_named)
{
    struct stat status;
    if ((is_named ? stat(path, &status) : lstat(path, &status)) != 0)
        return;
    if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) {
        const char *kept = g_string_chunk_insert(index->paths, path), *slash = strrchr(kept, '/');
        const Entry entry = {kept, slash ? slash + 1 : kept, elf_file_build_id(kept)};
        g_array_append_val(index->entries, entry);
    }
    g_autofree struct dirent **children = NULL;
    const int count = S_ISDIR(status.st_mode) ? scandir(path, &children, is_child, compare_names) : 0;
    if (count < 0)
        end_if_out_of_files(errno, path);
    for (int i = 0; i < count; i++) {
        g_autofree struct dirent *child = children[i];
        g_autofree char *within = g_build_filename(path, child->d_name, NULL);
        add_path(index, within, false);
    }
}

GPtrArray *folder_index_find(FolderIndex *index, const BuildId *id, const char *name)
{
    if (once_begin(&index->once)) {
        for (char **folder = index->folders; *folder; folder++)
            add_path(index, *folder, true);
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
