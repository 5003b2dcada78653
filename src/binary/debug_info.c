#include "binary/debug_info.h"

#include "base/inflation.h"
#include "base/parallel.h"
#include "binary/binary_internal.h"
#include "binary/locate.h"
#include "binary/relocation.h"
#include "binary/unit_ranges.h"

#include <stdlib.h>

typedef struct {
    Once once;
    ElfImage *image; /* NULL if the binary owns it */
    DebugSections *sections;
} DebugFile;

struct DebugInfo {
    Binary *binary;
    const BinarySearch *search;
    TextPool *texts;
    Once sections_once, ranges_once;
    DebugFile code, debug, shared, package;
    DebugSections *sections; /* those of `code` or of `debug` */
    GArray *ranges;          /* see binary/unit_ranges.h */
    _Atomic(const char *) complaint;
    pthread_mutex_t lock;
    GHashTable *used_files; /* place to path, under the lock */
};

DebugInfo *debug_info_new(Binary *binary, const BinarySearch *search, TextPool *texts)
{
    DebugInfo *info = g_new0(DebugInfo, 1);
    info->binary = binary;
    info->search = search;
    info->texts = texts;
    info->sections_once = info->ranges_once = ONCE_INIT;
    info->code.once = info->debug.once = info->shared.once = info->package.once = ONCE_INIT;
    pthread_mutex_init(&info->lock, NULL);
    info->used_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return info;
}

static void clear_file(DebugFile *file)
{
    g_clear_pointer(&file->sections, debug_sections_free);
    g_clear_pointer(&file->image, elf_image_free);
}

void debug_info_free(DebugInfo *info)
{
    clear_file(&info->shared);
    clear_file(&info->package);
    clear_file(&info->code);
    clear_file(&info->debug);
    g_clear_pointer(&info->ranges, g_array_unref);
    g_hash_table_unref(info->used_files);
    g_free(info);
}

void debug_info_note_file(DebugInfo *info, const char *place, const char *path)
{
    pthread_mutex_lock(&info->lock);
    g_hash_table_insert(info->used_files, g_canonicalize_filename(place, "/"), g_strdup(path));
    pthread_mutex_unlock(&info->lock);
}

void debug_info_add_files(DebugInfo *info, GPtrArray *files)
{
    pthread_mutex_lock(&info->lock);
    GHashTableIter used;
    g_hash_table_iter_init(&used, info->used_files);
    for (void *place, *path; g_hash_table_iter_next(&used, &place, &path);) {
        const BinaryFile file = {FILE_DEBUG_ALT, g_strdup(g_path_skip_root(place)), .path = g_strdup(path)};
        g_ptr_array_add(files, g_memdup2(&file, sizeof file));
    }
    pthread_mutex_unlock(&info->lock);
}

char *debug_info_add_split_place(DebugInfo *info, GPtrArray *places, uint64_t id)
{
    char *place = g_strdup_printf("/.debug/.dwo/%016" G_GINT64_MODIFIER "x.dwo", id);
    if (info->search->symfs)
        g_ptr_array_add(places, locate_path(info->search, place));
    return place;
}

TextPool *debug_info_texts(const DebugInfo *info)
{
    return info->texts;
}

void debug_info_complain(DebugInfo *info, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *kept = info->complaint;
    while ((!kept || strcmp(text, kept) < 0) &&
           !atomic_compare_exchange_weak(&info->complaint, &kept, text_pool_add(info->texts, text))) {
    }
}

static const char *name_for_messages(const DebugInfo *info)
{
    const char *path = debug_sections_image(info->sections)->path;
    return path ? path : binary_identity(info->binary)->path;
}

void debug_info_complain_of_nesting(DebugInfo *info, unsigned limit)
{
    debug_info_complain(info,
                        "the debug information in %s has scopes more than %u deep, which is the limit, so "
                        "inlined functions are missing",
                        name_for_messages(info), limit);
}

void debug_info_complain_of_damage(DebugInfo *info)
{
    debug_info_complain(info,
                        "the debug information in %s is damaged, so source lines and inlined functions are "
                        "missing; install or build it again",
                        name_for_messages(info));
}

const char *debug_info_complaint(DebugInfo *info)
{
    return info->complaint;
}

DebugSections *debug_info_file(DebugInfo *info, ElfRole role)
{
    const ElfImage *image = binary_image(info->binary, role);
    DebugFile *file = image == binary_image(info->binary, ELF_CODE) ? &info->code : &info->debug;
    if (once_begin(&file->once)) {
        file->sections = image ? debug_sections_new(image, false) : NULL;
        once_end(&file->once);
    }
    return file->sections;
}

static DebugSections *if_it_has_units(DebugSections *sections)
{
    if (!sections || !debug_section_stored_size(sections, DEBUG_INFO))
        return NULL;
    const ElfImage *image = debug_sections_image(sections);
    return !image->section_starts || can_relocate(image) ? sections : NULL;
}

DebugSections *debug_info_sections(DebugInfo *info)
{
    if (once_begin(&info->sections_once)) {
        info->sections = if_it_has_units(debug_info_file(info, ELF_CODE));
        if (!info->sections)
            info->sections = if_it_has_units(debug_info_file(info, ELF_DEBUG));
        once_end(&info->sections_once);
    }
    return info->sections;
}

static void add_places_beside(GPtrArray *places, const ElfImage *image, const char *name)
{
    /* A debug file is often found through a link, and names its companions from where it really is. */
    g_autofree char *path = image && image->path ? realpath(image->path, NULL) : NULL;
    if (!path)
        return;
    g_autofree char *folder = g_path_get_dirname(path), *base = g_path_get_basename(name);
    if (!g_path_is_absolute(name) && !g_str_equal(name, base))
        g_ptr_array_add(places, g_build_filename(folder, name, NULL));
    g_ptr_array_add(places, g_build_filename(folder, base, NULL));
}

GPtrArray *debug_info_places(DebugInfo *info, const char *folder, const char *name)
{
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = g_build_filename(folder && !g_path_is_absolute(name) ? folder : "", name, NULL);
    if (g_path_is_absolute(path))
        g_ptr_array_add(places, locate_path(info->search, path));
    const ElfImage *debug = debug_sections_image(info->sections),
                   *code = binary_image(info->binary, ELF_CODE);
    add_places_beside(places, debug, name);
    if (code != debug)
        add_places_beside(places, code, name);
    return places;
}

static bool open_file(DebugFile *file, const char *path, bool is_split)
{
    clear_file(file);
    file->image = elf_image_open(path, NULL);
    file->sections = file->image ? debug_sections_new(file->image, is_split) : NULL;
    return file->sections != NULL;
}

DebugSections *debug_info_package(DebugInfo *info)
{
    if (once_begin(&info->package.once)) {
        g_autofree char *name = g_strconcat(binary_identity(info->binary)->path, ".dwp", NULL);
        g_autoptr(GPtrArray) places = debug_info_places(info, NULL, name);
        for (size_t i = 0; i < places->len && !open_file(&info->package, places->pdata[i], true); i++) {
        }
        once_end(&info->package.once);
    }
    return info->package.sections;
}

void debug_info_note_package(DebugInfo *info)
{
    g_autofree char *place = g_strconcat(binary_identity(info->binary)->path, ".dwp", NULL);
    debug_info_note_file(info, place, info->package.image->path);
}

/* The name and id of the shared file, from GNU's section or else DWARF 5's. The name is NULL without one. */
static const char *read_shared_link(DebugSections *sections, BuildId *id)
{
    Cursor link = cursor_over(debug_section(sections, DEBUG_ALTLINK), false);
    const bool is_standard = !cursor_left(&link);
    if (is_standard) {
        link = cursor_over(debug_section(sections, DEBUG_SUP), false);
        cursor_take(&link, 3); /* the version, and which of the two files this is */
    }
    const char *name = cursor_string(&link);
    const Bytes bytes = cursor_array(&link, is_standard ? cursor_uleb128(&link) : cursor_left(&link), 1);
    *id = bytes.data ? build_id_from(bytes.data, bytes.size) : (BuildId){0};
    return id->size ? name : NULL;
}

static bool open_shared(DebugFile *shared, const char *path, const BuildId *wanted)
{
    if (!open_file(shared, path, false))
        return false;
    BuildId id = shared->image->build_id;
    if (!id.size)
        read_shared_link(shared->sections, &id);
    if (!build_id_equal(&id, wanted))
        clear_file(shared);
    return shared->sections != NULL;
}

static void find_shared(DebugInfo *info)
{
    BuildId id;
    const char *name = read_shared_link(info->sections, &id);
    if (!name)
        return;
    g_autoptr(GPtrArray) places = debug_info_places(info, NULL, name);
    const ElfImage *located = binary_alt_image(info->binary);
    if (located)
        g_ptr_array_insert(places, 0, g_strdup(located->path));
    const BuildIdHex hex = build_id_hex(&id);
    g_autofree char *by_id =
        g_strdup_printf("/usr/lib/debug/.build-id/%.2s/%s.debug", hex.text, hex.text + 2);
    g_ptr_array_add(places, locate_path(info->search, by_id));
    for (size_t i = 0; i < places->len; i++) {
        if (open_shared(&info->shared, places->pdata[i], &id)) {
            debug_info_note_file(info, by_id, places->pdata[i]);
            return;
        }
    }
    debug_info_complain(info,
                        "%s needs %s, which is missing or of another build, so inlined functions may have no "
                        "names; install its debug package again",
                        name_for_messages(info), name);
}

static Dwarf *open_sections(DebugInfo *info, DebugSections *sections, DebugSection end)
{
    DebugView view = debug_sections_view(sections, end);
    /* libdw would go looking for the shared file by itself, and take any build of it. */
    view.of[DEBUG_ALTLINK] = (Bytes){0};
    /* It also refuses a file of nothing but strings, which is what dwz writes if no entries are shared. */
    if (!view.of[DEBUG_INFO].size && !view.of[DEBUG_LINE].size)
        view.of[DEBUG_LINE] = view.of[DEBUG_STR];
    Dwarf *dwarf = dwarf_handle_open(sections, &view);
    if (debug_sections_past_limit(sections))
        debug_info_complain(info, "a debug section of %s " INFLATES_TOO_FAR "; install or build it again",
                            name_for_messages(info), BINARY_RATIO);
    else if (!dwarf || debug_sections_damaged(sections))
        debug_info_complain_of_damage(info);
    return dwarf;
}

Dwarf *debug_info_open(DebugInfo *info, DebugSection end)
{
    if (!debug_info_sections(info))
        return NULL;
    if (once_begin(&info->shared.once)) {
        find_shared(info);
        once_end(&info->shared.once);
    }
    Dwarf *dwarf = open_sections(info, info->sections, end);
    if (dwarf && info->shared.sections)
        dwarf_setalt(dwarf, open_sections(info, info->shared.sections, end));
    return dwarf;
}

void debug_info_close(Dwarf *dwarf)
{
    Dwarf *shared = dwarf_getalt(dwarf);
    dwarf_handle_close(dwarf);
    dwarf_handle_close(shared);
}

static void index_units(DebugInfo *info)
{
    Dwarf *dwarf = debug_info_open(info, DEBUG_UNIT_SECTIONS);
    if (!dwarf)
        return;
    bool is_sound;
    info->ranges = unit_ranges_read(dwarf, debug_sections_code_start(info->sections), &is_sound);
    if (!is_sound)
        debug_info_complain_of_damage(info);
    debug_info_close(dwarf);
}

bool debug_info_unit_at(DebugInfo *info, uint64_t address, Dwarf_Off *unit)
{
    if (once_begin(&info->ranges_once)) {
        index_units(info);
        once_end(&info->ranges_once);
    }
    return unit_ranges_find(info->ranges, address, unit);
}
