#include "binary/locate.h"

#include "base/error.h"

#include <sys/utsname.h>

char *locate_path(const BinarySearch *search, const char *path)
{
    return search->symfs ? g_build_filename(search->symfs, path, NULL) : g_strdup(path);
}

bool is_missing_file(const GError *error)
{
    return g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
           g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOTDIR);
}

static void add_by_build_id(GPtrArray *places, const char *root, const char *folder, const BuildId *id,
                            const char *suffix)
{
    const BuildIdHex hex = build_id_hex(id);
    if (id->size)
        g_ptr_array_add(places, g_strdup_printf("%s/%s/.build-id/%.2s/%s%s", root, folder, hex.text,
                                                hex.text + 2, suffix));
}

/* `perf record` keeps what it sampled in a folder for each build id. */
static void add_cached(GPtrArray *places, const BinarySearch *search, const BuildId *id, const char *suffix)
{
    add_by_build_id(places, search->symfs ? search->symfs : g_get_home_dir(), ".debug", id, suffix);
}

static bool is_running_release(const char *release)
{
    struct utsname system;
    return release && uname(&system) == 0 && g_str_equal(release, system.release);
}

static ElfImage *own_vdso_if_recorded(const BinaryIdentity *identity)
{
    g_autoptr(ElfImage) image = elf_image_of_own_vdso();
    if (!image)
        return NULL;
    const bool is_same = identity->build_id.size ? build_id_equal(&image->build_id, &identity->build_id)
                                                 : is_running_release(identity->kernel_release);
    return is_same ? g_steal_pointer(&image) : NULL;
}

static ElfImage *open_build(const char *path, const BuildId *id, GError **error)
{
    g_autoptr(ElfImage) image = elf_image_open(path, error);
    if (image && id->size && !build_id_equal(&image->build_id, id)) {
        set_error(error, ERROR_NO_RESULT, "%s has changed since it was recorded with build id %s", path,
                  build_id_hex(id).text);
        return NULL;
    }
    return g_steal_pointer(&image);
}

ElfImage *locate_code(const BinarySearch *search, const BinaryIdentity *identity, GError **error)
{
    const bool is_vdso = identity->kind == BINARY_VDSO;
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    if (!is_vdso && g_path_is_absolute(identity->path))
        g_ptr_array_add(places, locate_path(search, identity->path));
    add_cached(places, search, &identity->build_id, is_vdso ? "/vdso" : "/elf");

    g_autoptr(GError) first_problem = NULL;
    for (size_t i = 0; i < places->len; i++) {
        g_autoptr(GError) problem = NULL;
        ElfImage *image = open_build(places->pdata[i], &identity->build_id, &problem);
        if (image)
            return image;
        if (!first_problem && !is_missing_file(problem))
            first_problem = g_steal_pointer(&problem);
    }

    ElfImage *own = is_vdso && !search->symfs ? own_vdso_if_recorded(identity) : NULL;
    if (!own && first_problem)
        g_propagate_error(error, g_steal_pointer(&first_problem));
    return own;
}

ElfImage *locate_debug(const BinarySearch *search, const ElfImage *code)
{
    const BuildId *id = &code->build_id;
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    add_by_build_id(places, search->symfs ? search->symfs : "", "usr/lib/debug", id, ".debug");
    add_cached(places, search, id, "/debug");
    if (!code->has_symbol_table)
        add_cached(places, search, id, "/elf"); /* it may have been stripped after recording */

    for (size_t i = 0; i < places->len; i++) {
        g_autoptr(ElfImage) image = open_build(places->pdata[i], id, NULL);
        if (image && image->has_symbol_table)
            return g_steal_pointer(&image);
    }
    return NULL;
}

static BuildId running_kernel_id(void)
{
    g_autofree char *notes = NULL;
    size_t size = 0;
    g_file_get_contents("/sys/kernel/notes", &notes, &size, NULL);
    return build_id_in_notes(cursor_over((Bytes){(const uint8_t *)notes, size}, false), 4);
}

GPtrArray *locate_kallsyms(const BinarySearch *search, const BinaryIdentity *kernel)
{
    BuildId id = kernel->build_id;
    bool is_running = false;
    if (!search->symfs) {
        const BuildId running = running_kernel_id();
        is_running = id.size ? build_id_equal(&id, &running) : is_running_release(kernel->kernel_release);
        if (is_running)
            id = running;
    }

    /* The kernel takes several times longer to print its listing than we take to read a copy. */
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    add_cached(places, search, &id, "/kallsyms");
    if (is_running)
        g_ptr_array_add(places, g_strdup("/proc/kallsyms"));
    return places;
}
