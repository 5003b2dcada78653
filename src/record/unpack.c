#include "record/unpack.h"

#include "base/inflation.h"
#include "base/mapped_file.h"
#include "base/output.h"
#include "record/layout.h"
#include "record/tar_library.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

enum { READ_SIZE = 256 << 10, MOST_ENTRIES = 100000, DEEPEST_FOLDER = 256 };

typedef struct {
    TarLibrary library;
    Tar *tar;
    const char *name, *folder;
    const Progress *progress;
    uint64_t size;
} Unpacking;

static bool damaged(const Unpacking *unpacking, GError **error)
{
    return fail(error, "the archive %s is damaged or cut short (%s); copy it again", unpacking->name,
                tar_problem(&unpacking->library, unpacking->tar));
}

/* A warning means that a name is not in the locale's encoding. Its bytes are kept, which is right. */
static int next_entry(const Unpacking *unpacking, TarEntry **entry)
{
    const int status = unpacking->library.read_next_header(unpacking->tar, entry);
    return status == ARCHIVE_WARN ? ARCHIVE_OK : status;
}

static bool check_version(const Unpacking *unpacking, GError **error)
{
    char text[32] = "";
    uint64_t version;
    if (unpacking->library.read_data(unpacking->tar, text, sizeof text - 1) < 0 ||
        !g_ascii_string_to_unsigned(g_strstrip(text), 10, 1, UINT32_MAX, &version, NULL))
        return damaged(unpacking, error);
    return version <= LAYOUT_VERSION ||
           fail(error, "%s is an archive of version %s, and this hotlens reads up to %d; get a newer one",
                unpacking->name, text, LAYOUT_VERSION);
}

static bool is_harmless(const Unpacking *unpacking, TarEntry *entry)
{
    const char *name = unpacking->library.entry_pathname(entry);
    const mode_t kind = unpacking->library.entry_filetype(entry);
    return name && g_str_has_prefix(name, LAYOUT_ROOT) && !strstr(name, "/../") &&
           !g_str_has_suffix(name, "/..") && (kind == AE_IFREG || kind == AE_IFDIR) &&
           !unpacking->library.entry_hardlink(entry) && !unpacking->library.entry_sparse_count(entry);
}

static bool copy_entry(const Unpacking *unpacking, Output *output, GError **error)
{
    int status = ARCHIVE_OK;
    while (!output->failure) {
        const void *block;
        size_t size;
        status = unpacking->library.read_data_block(unpacking->tar, &block, &size, &(la_int64_t){0});
        if (status != ARCHIVE_OK)
            break;
        output_write(output, block, size);
        progress_update(unpacking->progress, "Unpacking", unpacking->library.filter_bytes(unpacking->tar, -1),
                        unpacking->size);
    }
    if (output->failure)
        return fail(error, "cannot unpack %s in %s: %s; set TMPDIR to a folder with room for it",
                    unpacking->name, g_get_tmp_dir(), g_strerror(output->failure));
    return status == ARCHIVE_EOF || damaged(unpacking, error);
}

static bool unpack_file(const Unpacking *unpacking, TarEntry *entry, GError **error)
{
    g_autofree char *path =
        g_build_filename(unpacking->folder, unpacking->library.entry_pathname(entry), NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GString) nothing = g_string_new(NULL);
    Output output = {.text = nothing, .descriptor = -1};
    if (g_mkdir_with_parents(parent, 0700) == 0)
        output.descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (output.descriptor < 0)
        return fail(error, "cannot unpack %s from %s: %s", unpacking->library.entry_pathname(entry),
                    unpacking->name, g_strerror(errno));
    const bool copied = copy_entry(unpacking, &output, error);
    /* A file without a build id must not look newer than the recording. */
    futimens(output.descriptor, (struct timespec[2]){{0}});
    close(output.descriptor);
    return copied;
}

/* An entry never yields more than its stated size, so nothing of one that is past a limit gets written. */
static bool check_limits(const Unpacking *unpacking, TarEntry *entry, size_t count, GError **error)
{
    const TarLibrary *library = &unpacking->library;
    size_t depth = 0;
    for (const char *at = library->entry_pathname(entry); *at; at++)
        depth += *at == '/';
    if (depth > DEEPEST_FOLDER)
        return fail(error, "%s has folders more than %d deep, which is the limit", unpacking->name,
                    DEEPEST_FOLDER);
    if (count > MOST_ENTRIES)
        return fail(error, "%s has more than %d entries, which is the limit", unpacking->name, MOST_ENTRIES);
    const uint64_t end = (uint64_t)library->filter_bytes(unpacking->tar, 0) + library->entry_size(entry);
    return end <= inflation_limit(unpacking->size, RECORDING_RATIO) ||
           fail(error, "%s " INFLATES_TOO_FAR "; if you trust it, unpack it with tar", unpacking->name,
                RECORDING_RATIO);
}

static bool unpack_entries(const Unpacking *unpacking, GError **error)
{
    TarEntry *entry;
    int status;
    for (size_t count = 2; (status = next_entry(unpacking, &entry)) == ARCHIVE_OK;
         count++) { /* after the version */
        const char *name = unpacking->library.entry_pathname(entry);
        if (!is_harmless(unpacking, entry))
            return fail(error,
                        "%s is refused, since '%s' in it is no plain file within " LAYOUT_ROOT
                        "; make it again with `hotlens archive`",
                        unpacking->name, name ? name : "");
        if (!check_limits(unpacking, entry, count, error))
            return false;
        if (unpacking->library.entry_filetype(entry) == AE_IFREG && !unpack_file(unpacking, entry, error))
            return false;
    }
    return status == ARCHIVE_EOF || damaged(unpacking, error);
}

static bool make_folder(Unpacked *unpacked, GError **error)
{
    g_autofree char *folder =
        g_build_filename(unpacked->within ? unpacked->within : g_get_tmp_dir(), "hotlens-XXXXXX", NULL);
    if (!g_mkdtemp(folder))
        return fail(error, "cannot make a folder in %s: %s; set TMPDIR to another place", g_get_tmp_dir(),
                    g_strerror(errno));
    unpacked->recording = g_build_filename(folder, LAYOUT_RECORDING, NULL);
    unpacked->symfs = g_build_filename(folder, LAYOUT_FILES, NULL);
    unpacked->folder = g_steal_pointer(&folder);
    return unpacked->within || sweeper_start(&unpacked->sweeper, unpacked->folder, error);
}

static bool unpack_tar(Unpacked *unpacked, Unpacking *unpacking, int descriptor, bool force, GError **error)
{
    const TarLibrary *library = &unpacking->library;
    library->read_support_filter_zstd(unpacking->tar);
    library->read_support_format_tar(unpacking->tar);
    struct stat status;
    TarEntry *first;
    if (fstat(descriptor, &status) != 0 ||
        library->read_open_fd(unpacking->tar, descriptor, READ_SIZE) != ARCHIVE_OK ||
        next_entry(unpacking, &first) != ARCHIVE_OK)
        return fail(error,
                    "%s is a compressed file: if an archive, it is damaged or cut short, so copy it again; "
                    "if a recording, unpack it first",
                    unpacking->name);
    if (g_strcmp0(library->entry_pathname(first), LAYOUT_VERSION_FILE) != 0)
        return fail(error, "%s is a tar file that `hotlens archive` did not make; unpack it first",
                    unpacking->name);
    if (!(force || file_check_owner(&status, unpacking->name, error)) || !check_version(unpacking, error) ||
        !make_folder(unpacked, error))
        return false;
    unpacking->folder = unpacked->folder;
    unpacking->size = status.st_size;
    return unpack_entries(unpacking, error);
}

static bool is_zstd(int descriptor)
{
    uint32_t magic;
    return pread(descriptor, &magic, sizeof magic, 0) == sizeof magic &&
           GUINT32_FROM_LE(magic) == ZSTD_MAGICNUMBER;
}

bool unpack_if_archive(Unpacked *unpacked, const char *path, bool force, const Progress *progress,
                       GError **error)
{
    const int descriptor = g_str_equal(path, "-") ? -1 : regular_file_open(path, NULL);
    if (descriptor < 0)
        return true;
    Unpacking unpacking = {.name = path, .progress = progress};
    bool done = !is_zstd(descriptor);
    if (!done && tar_library_load(&unpacking.library, error)) {
        unpacking.tar = unpacking.library.read_new();
        done = unpack_tar(unpacked, &unpacking, descriptor, force, error);
        unpacking.library.free(unpacking.tar);
    }
    close(descriptor);
    return done;
}

void unpacked_reword(const Unpacked *unpacked, const char *name, char **text)
{
    if (!unpacked->folder || !*text)
        return;
    GString *reworded = g_string_new(*text);
    g_string_replace(reworded, unpacked->recording, name, 0);
    g_free(*text);
    *text = g_string_free(reworded, FALSE);
}

void unpacked_clear(Unpacked *unpacked)
{
    sweeper_finish(&unpacked->sweeper);
    g_clear_pointer(&unpacked->folder, g_free);
    g_clear_pointer(&unpacked->recording, g_free);
    g_clear_pointer(&unpacked->symfs, g_free);
}
