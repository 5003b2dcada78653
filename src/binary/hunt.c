#include "binary/hunt.h"

#include "binary/binary.h"
#include "binary/folder_index.h"
#include "binary/locate.h"

static char *place_by_id(const char *folder, const BuildId *id, const char *separator, const char *name)
{
    const BuildIdHex hex = build_id_hex(id);
    return g_strdup_printf("%s/.build-id/%.2s/%s%s%s", folder, hex.text, hex.text + 2, separator, name);
}

char *cache_place(const BuildId *id, const char *name)
{
    return place_by_id(".debug", id, "/", name);
}

char *cache_path(const BinarySearch *search, const BuildId *id, const char *name)
{
    if (search->cache && !search->symfs)
        return place_by_id(search->cache, id, "/", name);
    g_autofree char *place = cache_place(id, name);
    return g_build_filename(search->symfs ? search->symfs : g_get_home_dir(), place, NULL);
}

static void try_path(Hunt *hunt, const char *path)
{
    if (hunt->found)
        return;
    g_autoptr(GError) problem = NULL;
    g_autoptr(ElfImage) image = elf_image_open(path, &problem);
    if (image && hunt->id.size && !build_id_matches(&hunt->id, &image->build_id))
        set_problem(&problem, BINARY_CHANGED, "%s has changed since it was recorded with build id %s", path,
                    build_id_hex(&hunt->id).text);
    else if (image && (!hunt->accepts || hunt->accepts(hunt, image, &problem)))
        hunt->found = g_steal_pointer(&image);
    /* A folder that we may not enter says nothing of a file in it. */
    if (problem && !hunt->problem && g_file_test(path, G_FILE_TEST_EXISTS))
        hunt->problem = g_steal_pointer(&problem);
}

void hunt_at(Hunt *hunt, const char *root, ...)
{
    va_list parts;
    va_start(parts, root);
    g_autofree char *path = g_build_filename_valist(root ? root : "/", &parts);
    va_end(parts);
    try_path(hunt, path);
}

void hunt_in_cache(Hunt *hunt, const BuildId *id, const char *name)
{
    g_autofree char *path = cache_path(hunt->search, id, name);
    if (id->size)
        try_path(hunt, path);
}

void hunt_in_debug_folder(Hunt *hunt, const char *root)
{
    g_autofree char *place = place_by_id(DEBUG_FOLDER, &hunt->id, ".", "debug");
    if (hunt->id.size)
        hunt_at(hunt, root, place, NULL);
}

void hunt_in_folders(Hunt *hunt, const char *name)
{
    if (hunt->found)
        return;
    g_autoptr(GPtrArray) paths = folder_index_find(hunt->search->index, &hunt->id, name);
    for (size_t i = 0; i < paths->len; i++)
        try_path(hunt, paths->pdata[i]);
}

void hunt_on_servers(Hunt *hunt, ServedKind kind)
{
    if (hunt->found)
        return;
    g_autofree char *path = servers_fetch(hunt->search->servers, kind, &hunt->id, &hunt->server_problem);
    if (path)
        try_path(hunt, path);
}

ElfImage *hunt_finish(Hunt *hunt, const char *consequence, GError **error)
{
    const GError *problem = hunt->problem;
    if (!hunt->found && problem)
        set_problem(error, problem->domain == BINARY_PROBLEM ? problem->code : BINARY_DAMAGED, "%s, so %s",
                    problem->message, consequence);
    else if (!hunt->found && hunt->server_problem)
        set_problem(error, BINARY_FINE, "%s", hunt->server_problem->message);
    g_clear_error(&hunt->problem);
    g_clear_error(&hunt->server_problem);
    return hunt->found;
}
