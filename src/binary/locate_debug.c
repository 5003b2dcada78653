#include "binary/binary.h"
#include "binary/hunt.h"
#include "binary/locate.h"
#include "binary/running.h"

#include <elfutils/libdwelf.h>
#include <lzma.h>

typedef struct {
    const BinaryIdentity *identity;
    const ElfImage *code;
    char *link; /* the file name in .gnu_debuglink, or NULL */
    uint32_t checksum;
    bool needs_dwarf;
    bool *saw_symbols; /* set on passing over a file that has only those */
} Wanted;

static char *debug_link(const ElfImage *code, uint32_t *checksum)
{
    g_autoptr(Elf) elf = elf_image_handle(code);
    const char *name = dwelf_elf_gnu_debuglink(elf, checksum);
    return name && *name ? g_path_get_basename(name) : NULL;
}

static bool is_debug_file(Hunt *hunt, const ElfImage *image, GError **error)
{
    const Wanted *wanted = hunt->context;
    const bool adds_symbols = image->has_symbol_table && !wanted->code->has_symbol_table;
    if (!image->has_dwarf && !adds_symbols)
        return false;
    /* A build id says as much as the checksum, without reading the whole file. */
    if (!hunt->id.size && lzma_crc32(image->bytes.data, image->bytes.size, 0) != wanted->checksum) {
        set_problem(error, BINARY_CHANGED, "%s has changed or is of another build, by its checksum",
                    image->path);
        return false;
    }
    *wanted->saw_symbols = true;
    return image->has_dwarf || !wanted->needs_dwarf;
}

static void hunt_in_root(Hunt *hunt, const char *root)
{
    const Wanted *wanted = hunt->context;
    const char *path = wanted->identity->path;
    hunt_in_debug_folder(hunt, root);
    if (wanted->link) {
        g_autofree char *folder = g_path_get_dirname(path);
        /* The link may bear the binary's own name, and the debug file be in one of the other two. */
        hunt_at(hunt, root, folder, ".debug", wanted->link, NULL);
        hunt_at(hunt, root, DEBUG_FOLDER, folder, wanted->link, NULL);
        g_autofree char *name = g_path_get_basename(path);
        if (!g_str_equal(name, wanted->link))
            hunt_at(hunt, root, folder, wanted->link, NULL);
    }
    g_autofree char *with_suffix = g_strconcat(path, ".debug", NULL);
    hunt_at(hunt, root, DEBUG_FOLDER, with_suffix, NULL);
    hunt_at(hunt, root, DEBUG_FOLDER, path, NULL);
}

static void hunt_locally(Hunt *hunt)
{
    const Wanted *wanted = hunt->context;
    const BuildId *recorded = wanted->identity->build_id.size ? &wanted->identity->build_id : &hunt->id;
    hunt_in_root(hunt, hunt->search->symfs);
    hunt_in_cache(hunt, recorded, "debug");
    hunt_in_cache(hunt, recorded, "elf"); /* it may have been stripped after recording */
    g_autofree char *container =
        hunt->found || hunt->search->symfs ? NULL : running_process_root(wanted->identity);
    if (container)
        hunt_in_root(hunt, container);
    hunt_in_folders(hunt, hunt->id.size ? NULL : wanted->link);
}

ElfImage *locate_debug(const BinarySearch *search, const BinaryIdentity *identity, const ElfImage *code,
                       GError **error)
{
    if (code->has_dwarf && code->has_symbol_table)
        return NULL;
    uint32_t checksum = 0;
    g_autofree char *link = debug_link(code, &checksum);
    if (!link && !code->build_id.size)
        return NULL;

    bool saw_symbols = false;
    Wanted wanted = {identity, code, link, checksum, true, &saw_symbols};
    Hunt hunt = {search, code->build_id, .accepts = is_debug_file, .context = &wanted};
    hunt_locally(&hunt);
    hunt_on_servers(&hunt, SERVED_DEBUG);
    if (!hunt.found && saw_symbols) {
        wanted.needs_dwarf = false;
        hunt_locally(&hunt);
    }
    g_autofree char *consequence =
        g_strdup_printf("%s lacks the names and lines in it; install that debug file again, or give "
                        "--search-path a folder with the right one",
                        identity->path);
    return hunt_finish(&hunt, consequence, error);
}

char *debug_place(const BinaryIdentity *identity, const ElfImage *code)
{
    if (code->build_id.size)
        return cache_place(identity->build_id.size ? &identity->build_id : &code->build_id, "debug");
    g_autofree char *path = g_canonicalize_filename(identity->path, "/");
    return g_strconcat(DEBUG_FOLDER, path, ".debug", NULL);
}

ElfImage *locate_debug_alt(const BinarySearch *search, const BinaryIdentity *identity, const ElfImage *debug)
{
    Cursor link = cursor_over(elf_image_section(debug, ".gnu_debugaltlink"), false);
    const char *path = cursor_string(&link);
    if (!cursor_left(&link))
        return NULL;
    Hunt hunt = {search, .id = build_id_from(link.at, cursor_left(&link))};
    hunt_in_debug_folder(&hunt, search->symfs);
    hunt_in_cache(&hunt, &hunt.id, "debug");
    if (g_path_is_absolute(path)) {
        hunt_at(&hunt, search->symfs, path, NULL);
        g_autofree char *container = hunt.found || search->symfs ? NULL : running_process_root(identity);
        if (container)
            hunt_at(&hunt, container, path, NULL);
    } else if (debug->path) {
        g_autofree char *real = realpath(debug->path, NULL);
        g_autofree char *folder = g_path_get_dirname(real ? real : debug->path);
        g_autofree char *recorded_folder = g_path_get_dirname(identity->path);
        hunt_at(&hunt, folder, path, NULL);
        hunt_at(&hunt, search->symfs, recorded_folder, path, NULL);
    }
    hunt_in_folders(&hunt, NULL);
    hunt_on_servers(&hunt, SERVED_DEBUG);
    return hunt_finish(&hunt, "", NULL); /* the reader of DWARF warns, once it needs the file */
}
