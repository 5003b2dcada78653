#include "binary/locate.h"

#include "binary/binary.h"
#include "binary/folder_index.h"
#include "binary/hunt.h"
#include "binary/running.h"

#include <errno.h>
#include <unistd.h>

#define NO_NAMES                                                                                             \
    "its functions have no names; record again, or give --symfs or --search-path a folder with the "         \
    "recorded file"

char *locate_path(const BinarySearch *search, const char *path)
{
    return search->symfs ? g_build_filename(search->symfs, path, NULL) : g_strdup(path);
}

bool is_missing_file(const GError *error)
{
    return g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
           g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOTDIR);
}

/* A debug file has the build id too, but neither the code nor its offsets. */
static bool is_loadable(Hunt *hunt G_GNUC_UNUSED, const ElfImage *image, GError **error G_GNUC_UNUSED)
{
    return !image->lacks_code;
}

static bool is_unchanged(Hunt *hunt, const ElfImage *image, GError **error)
{
    if (!image->file || !is_replaced_file(hunt->context, image->path, &image->file->status))
        return true;
    set_problem(
        error, BINARY_CHANGED,
        "%s has changed since it was recorded, by its inode or time (if it was only touched, give --symfs /)",
        image->path);
    return false;
}

static bool has_recorded_inode(Hunt *hunt, const ElfImage *image, GError **error G_GNUC_UNUSED)
{
    const BinaryIdentity *identity = hunt->context;
    return image->file && image->file->status.st_ino == identity->file.inode &&
           is_unchanged(hunt, image, NULL);
}

static void hunt_in_container(Hunt *hunt, const BinaryIdentity *identity)
{
    g_autofree char *root = hunt->found || hunt->search->symfs ? NULL : running_process_root(identity);
    if (root)
        hunt_at(hunt, root, identity->path, NULL);
}

static void hunt_by_id(Hunt *hunt, const BinaryIdentity *identity, const char *name)
{
    hunt->accepts = is_loadable;
    hunt_at(hunt, hunt->search->symfs, identity->path, NULL);
    hunt_in_cache(hunt, &hunt->id, "elf");
    hunt_in_container(hunt, identity);
    /* The index does not look into compressed modules. */
    hunt_in_folders(hunt, identity->kind == BINARY_MODULE ? name : NULL);
    if (identity->kind != BINARY_MODULE)
        hunt_on_servers(hunt, SERVED_CODE);
}

/* Copies have other inodes and times, so the folders that the user names are taken on trust. */
static void hunt_without_id(Hunt *hunt, const BinaryIdentity *identity, const char *name)
{
    if (hunt->search->symfs) {
        hunt_at(hunt, hunt->search->symfs, identity->path, NULL);
    } else if (identity->kind != BINARY_MODULE) {
        /* The container comes first, since the host may have another file at the same path. */
        hunt->accepts = has_recorded_inode;
        hunt_in_container(hunt, identity);
        hunt->accepts = is_unchanged;
        hunt_at(hunt, NULL, identity->path, NULL);
    }
    if (hunt->found)
        return;
    g_autoptr(GPtrArray) namesakes = folder_index_find(hunt->search->index, &hunt->id, name);
    if (namesakes->len != 1)
        return;
    /* A folder that holds the refused file itself does not make it right. */
    struct stat copy, original;
    const bool is_original = stat(namesakes->pdata[0], &copy) == 0 && stat(identity->path, &original) == 0 &&
                             copy.st_dev == original.st_dev && copy.st_ino == original.st_ino;
    hunt->accepts = is_original ? is_unchanged : is_loadable;
    hunt_in_folders(hunt, name);
}

/* Any copy might be of the file that took its place. */
static ElfImage *locate_superseded(Hunt *hunt, const BinaryIdentity *identity, GError **error)
{
    hunt->accepts = has_recorded_inode;
    hunt_in_container(hunt, identity);
    if (!hunt->search->symfs)
        hunt_at(hunt, NULL, identity->path, NULL);
    if (!hunt->problem)
        set_problem(&hunt->problem, BINARY_CHANGED, "%s was replaced during the recording", identity->path);
    return hunt_finish(hunt,
                       "the earlier file's functions have no names; record with --buildid-mmap, and give "
                       "--search-path a folder with each build",
                       error);
}

ElfImage *locate_code(const BinarySearch *search, const BinaryIdentity *identity, GError **error)
{
    Hunt hunt = {search, identity->build_id, .context = identity};
    if (identity->is_superseded)
        return locate_superseded(&hunt, identity, error);
    g_autofree char *name = g_path_get_basename(identity->path);
    if (hunt.id.size)
        hunt_by_id(&hunt, identity, name);
    else
        hunt_without_id(&hunt, identity, name);
    g_autofree char *recorded = locate_path(search, identity->path);
    if (!hunt.found && !hunt.problem && access(recorded, F_OK) != 0 && errno == EACCES)
        set_problem(&hunt.problem, BINARY_DAMAGED, "cannot read %s: %s", recorded, g_strerror(EACCES));
    return hunt_finish(&hunt, NO_NAMES, error);
}

ElfImage *locate_vdso(const BinarySearch *search, const BinaryIdentity *identity, bool is_this_boot,
                      GError **error)
{
    Hunt hunt = {search, identity->build_id, .accepts = is_loadable};
    hunt_in_cache(&hunt, &hunt.id, "vdso");
    if (search->symfs) {
        hunt_at(&hunt, search->symfs, identity->path, NULL);
    } else if (!hunt.found) {
        g_autoptr(ElfImage) own = elf_image_of_own_vdso();
        const bool is_same_kernel =
            is_this_boot || (identity->kernel_release && may_be_running_kernel(identity));
        if (own && (hunt.id.size ? build_id_matches(&hunt.id, &own->build_id) : is_same_kernel))
            hunt.found = g_steal_pointer(&own);
    }
    hunt_in_folders(&hunt, NULL);
    if (!hunt.found && !hunt.problem && !hunt.id.size && !identity->kernel_release)
        set_problem(&hunt.problem, BINARY_OTHER_BOOT,
                    "the recording does not say which kernel its vdso is from");
    return hunt_finish(&hunt, NO_NAMES, error);
}

static bool is_recorded_kernel(Hunt *hunt, const ElfImage *image, GError **error)
{
    const BinaryIdentity *kernel = hunt->context;
    if (!hunt->id.size && kernel->kernel_release) {
        g_autofree char *banner = g_strdup_printf("Linux version %s ", kernel->kernel_release);
        if (!memmem(image->bytes.data, image->bytes.size, banner, strlen(banner))) {
            set_problem(error, BINARY_CHANGED, "%s is not the recorded kernel, %s", image->path,
                        kernel->kernel_release);
            return false;
        }
    }
    if (elf_image_symbol_address(image, kernel->reference_name))
        return true;
    set_problem(error, BINARY_STRIPPED, "%s lacks the symbol by which the kernel was placed", image->path);
    return false;
}

static void hunt_usual_vmlinux(Hunt *hunt, const char *release)
{
    static const char *const around_release[][2] = {
        {"boot/vmlinux-", ""},
        {DEBUG_FOLDER "/boot/vmlinux-", ""},
        {DEBUG_FOLDER "/boot/vmlinux-", ".debug"},
        {"lib/modules/", "/build/vmlinux"},
        {DEBUG_FOLDER "/lib/modules/", "/vmlinux"},
    };
    const char *root = hunt->search->symfs;
    hunt_in_cache(hunt, &hunt->id, "elf");
    hunt_in_debug_folder(hunt, root);
    for (size_t i = 0; release && i < G_N_ELEMENTS(around_release); i++) {
        g_autofree char *place = g_strconcat(around_release[i][0], release, around_release[i][1], NULL);
        hunt_at(hunt, root, place, NULL);
    }
    hunt_at(hunt, root, "boot/vmlinux", NULL);
    hunt_at(hunt, root ? root : ".", "vmlinux", NULL);
    hunt_in_folders(hunt, NULL);
}

ElfImage *locate_vmlinux(const BinarySearch *search, const BinaryIdentity *kernel, bool may_download,
                         GError **error)
{
    Hunt hunt = {search, kernel->build_id, .accepts = is_recorded_kernel, .context = kernel};
    if (!kernel->reference_address || search->ignores_vmlinux)
        return NULL;
    if (search->vmlinux) {
        hunt_at(&hunt, search->vmlinux, NULL);
    } else if (!search->kallsyms && (hunt.id.size || search->symfs)) {
        hunt_usual_vmlinux(&hunt, kernel->kernel_release);
        g_clear_error(&hunt.problem); /* other kernels are to be expected in those places */
        if (may_download)
            hunt_on_servers(&hunt, SERVED_DEBUG);
    }
    return hunt_finish(&hunt, "it is not used; give -k the vmlinux of the recorded kernel", error);
}

char *locate_jit_map(const BinarySearch *search, const BinaryIdentity *identity)
{
    g_autofree char *root = search->symfs ? NULL : running_process_root(identity);
    g_autofree char *own = NULL;
    if (root && identity->kind == BINARY_JIT_MAP)
        own = g_strdup_printf("%s/tmp/perf-%u.map", root, running_process_own_id(identity->pid));
    else if (root)
        own = g_build_filename(root, identity->path, NULL);
    if (own && g_file_test(own, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&own);
    g_autofree char *path = locate_path(search, identity->path);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    g_autofree char *name = g_path_get_basename(identity->path);
    g_autoptr(GPtrArray) copies = folder_index_find(search->index, &(BuildId){0}, name);
    return g_strdup(copies->len == 1 ? copies->pdata[0] : path);
}
