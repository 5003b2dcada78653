#include "binary/locate_source.h"

#include "base/error.h"
#include "binary/binary_internal.h"
#include "binary/folder_index.h"
#include "binary/locate.h"
#include "binary/servers.h"

enum { MAX_SOURCE_MEGABYTES = 64 };

/* The first file is taken, unless a later one has the checksum that it lacks. */
typedef struct {
    const uint8_t *md5;
    MappedFile *found;
    bool is_settled;
    GError *problem; /* the first, other than a missing file */
} Search;

static bool has_checksum(const MappedFile *file, const uint8_t *md5)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, file->bytes.data, (gssize)file->bytes.size);
    uint8_t digest[MD5_SIZE];
    g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});
    return memcmp(digest, md5, sizeof digest) == 0;
}

static MappedFile *open_source(Search *search, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(MappedFile) file = mapped_file_open(path, &error);
    if (file && file->bytes.size <= (size_t)MAX_SOURCE_MEGABYTES << 20)
        return g_steal_pointer(&file);
    if (search->problem)
        return NULL;
    if (file)
        set_error(&search->problem, ERROR_NO_RESULT, "%s is over the limit of %d MB; open it in an editor",
                  path, MAX_SOURCE_MEGABYTES);
    else if (!is_missing_file(error))
        set_error(&search->problem, ERROR_NO_RESULT, "%s; name a folder with a copy with --search-path",
                  error->message);
    return NULL;
}

static void try_path(Search *search, const char *path, bool needs_checksum)
{
    g_autoptr(MappedFile) file = search->is_settled ? NULL : open_source(search, path);
    if (!file)
        return;
    search->is_settled = !search->md5 || has_checksum(file, search->md5);
    if (search->is_settled || (!search->found && !needs_checksum)) {
        mapped_file_free(search->found);
        search->found = g_steal_pointer(&file);
    }
}

static void try_under(Search *search, const char *folder, const char *path)
{
    g_autofree char *whole = folder ? g_build_filename(folder, path, NULL) : NULL;
    if (whole)
        try_path(search, whole, false);
}

static const char *strip_folders(const char *path, unsigned count)
{
    for (const char *slash; count && (slash = strchr(path + strspn(path, "/"), '/')); count--)
        path = slash;
    return path;
}

/* How many parts two paths end in alike. */
static unsigned shared_parts(const char *a, const char *b)
{
    g_autofree char *left = g_canonicalize_filename(a, "/"), *right = g_canonicalize_filename(b, NULL);
    unsigned parts = 0;
    for (size_t i = strlen(left), j = strlen(right); i && j && left[i - 1] == right[j - 1]; i--, j--)
        parts += left[i - 1] == '/';
    return parts;
}

static bool have_same_text(Search *search, const char *a, const char *b)
{
    g_autoptr(MappedFile) left = open_source(search, a), right = open_source(search, b);
    return left && right && left->bytes.size == right->bytes.size &&
           (!left->bytes.size || memcmp(left->bytes.data, right->bytes.data, left->bytes.size) == 0);
}

static void try_folders(Search *search, FolderIndex *index, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GPtrArray) namesakes = folder_index_find(index, &(BuildId){0}, name);
    const char *best = NULL, *rival = NULL;
    unsigned most = 0;
    for (guint i = 0; i < namesakes->len; i++) {
        const char *candidate = namesakes->pdata[i];
        if (search->md5)
            try_path(search, candidate, true);
        const unsigned parts = shared_parts(path, candidate);
        if (parts > most) {
            most = parts;
            best = candidate;
            rival = NULL;
        } else if (best && parts == most && !rival && !have_same_text(search, best, candidate)) {
            rival = candidate;
        }
    }
    if (best && !rival)
        try_path(search, best, false);
    else if (rival && !search->problem)
        set_error(&search->problem, ERROR_NO_RESULT,
                  "%s could be %s or %s; narrow --search-path, or use --prefix", path, best, rival);
}

static void try_local_places(Search *search, const Binary *binary, const char *path)
{
    const BinarySearch *places = binary->search;
    try_under(search, places->source_prefix, strip_folders(path, places->source_prefix_strip));
    try_under(search, places->symfs, path);
    try_path(search, path, false);
    if (!g_path_is_absolute(path)) {
        g_autofree char *recorded = locate_path(places, binary->identity.path);
        g_autofree char *beside = g_path_get_dirname(recorded);
        try_under(search, beside, path);
    }
    if (!search->is_settled)
        try_folders(search, places->index, path);
}

static bool is_newer(const MappedFile *source, const ElfImage *image)
{
    if (!image || !image->file)
        return false;
    const struct timespec a = source->status.st_mtim, b = image->file->status.st_mtim;
    if (b.tv_sec == 0) /* not known, as for a binary from an archive */
        return false;
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

MappedFile *locate_source(Binary *binary, const char *path, const uint8_t *md5, bool *is_changed,
                          GError **error)
{
    Search search = {.md5 = md5};
    try_local_places(&search, binary, path);
    const ElfImage *image = binary_code_image(binary);
    *is_changed = search.found && !md5 && is_newer(search.found, image);
    if (!search.found && image && g_path_is_absolute(path)) {
        g_autofree char *copy = servers_fetch_source(binary->search->servers, &image->build_id, path,
                                                     search.problem ? NULL : &search.problem);
        if (copy)
            try_path(&search, copy, false);
    }
    *is_changed |= search.found && !search.is_settled;

    g_autoptr(GError) problem = search.problem;
    if (!search.found && problem)
        g_propagate_error(error, g_steal_pointer(&problem));
    else if (!search.found)
        set_error(error, ERROR_NO_RESULT, "%s was not found; name its folder with --search-path", path);
    return search.found;
}
