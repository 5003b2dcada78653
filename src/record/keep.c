#include "record/keep.h"

#include "base/output.h"
#include "binary/binary.h"
#include "binary/hunt.h"
#include "binary/locate.h"
#include "record/sweeper.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file's name in the cache, or NULL for one that is not kept. A vmlinux and the system's debug files are
 * large, and their packages can be had again. */
static const char *cached_name(const BinaryIdentity *identity, const BinaryFile *file)
{
    if (file->role == FILE_KALLSYMS)
        return identity->kind == BINARY_KERNEL ? "kallsyms" : NULL;
    if (file->role == FILE_VDSO)
        return "vdso";
    if (identity->kind == BINARY_KERNEL || !file->path || g_str_has_prefix(file->path, "/" DEBUG_FOLDER "/"))
        return NULL;
    if (file->role == FILE_DEBUG)
        return "debug";
    return file->role == FILE_CODE ? "elf" : NULL;
}

static bool make_folder(const BinaryIdentity *identity, const char *link, GError **error)
{
    if (g_file_test(link, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *path = g_canonicalize_filename(identity->path, "/");
    g_autofree char *target = g_build_filename("../..", path, build_id_hex(&identity->build_id).text, NULL);
    g_autofree char *links = g_path_get_dirname(link), *folder = g_build_filename(links, target, NULL);
    if (g_file_test(link, G_FILE_TEST_IS_SYMLINK)) /* whose folder was removed */
        unlink(link);
    return (g_mkdir_with_parents(links, 0755) == 0 && g_mkdir_with_parents(folder, 0755) == 0 &&
            (symlink(target, link) == 0 || errno == EEXIST)) ||
           fail(error, "cannot make %s: %s", link, g_strerror(errno));
}

/* A hard link would be cheaper, but would change with a file that is overwritten in place. */
static bool copy_file(const BinaryFile *file, const char *path, GError **error)
{
    Bytes bytes = file->bytes;
    g_autofree char *text = NULL;
    if (!bytes.data && !g_file_get_contents(file->path, &text, &bytes.size, error))
        return false;
    /* The kernel's addresses are not for everyone, whatever the mode of their listing. */
    struct stat status;
    const int mode = !text && file->path && stat(file->path, &status) == 0 ? (int)(status.st_mode & 0044) : 0;
    g_auto(Sweeper) sweeper = {0};
    const mode_t mask = umask(0077);
    umask(mask | (0077 & ~mode));
    g_autoptr(Output) output = output_open(path, error);
    umask(mask);
    if (!output || (output->temporary && !sweeper_start(&sweeper, output->temporary, error)))
        return false;
    output_write(output, text ? (const void *)text : bytes.data, bytes.size);
    return output_finish(output, error);
}

static bool keep_binary(const BinarySearch *search, Binary *binary, GError **error)
{
    const BinaryIdentity *identity = binary_identity(binary);
    g_autoptr(GPtrArray) files = binary_files(binary);
    for (size_t i = 0; identity->build_id.size && i < files->len; i++) {
        const char *name = cached_name(identity, files->pdata[i]);
        if (!name)
            continue;
        g_autofree char *path = cache_path(search, &identity->build_id, name),
                        *link = g_path_get_dirname(path);
        if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
            !(make_folder(identity, link, error) && copy_file(files->pdata[i], path, error)))
            return false;
    }
    return true;
}

bool keep_binaries(const BinarySearch *search, const GPtrArray *binaries, GError **error)
{
    if (g_strcmp0(search->cache, "/dev/null") == 0) /* perf's way of having no cache */
        return true;
    for (size_t i = 0; i < binaries->len; i++)
        if (!keep_binary(search, binaries->pdata[i], error))
            return false;
    return true;
}
