#include "binary/source_files.h"

#include "binary/binary_internal.h"
#include "binary/cobol_regions.h"
#include "binary/locate_source.h"
#include "binary/source_text.h"

typedef struct {
    SourceFile file;
    uint8_t *md5;        /* NULL if the line table has none */
    GArray *sections;    /* NULL unless it is COBOL */
    GArray *regions;     /* from the text */
    GStringChunk *texts; /* NULL until the file is asked for */
} Entry;

static void entry_free(void *pointer)
{
    Entry *entry = pointer;
    g_free((void *)entry->file.lines);
    g_clear_pointer(&entry->sections, g_array_unref);
    g_clear_pointer(&entry->regions, g_array_unref);
    g_free(entry->md5);
    g_clear_pointer(&entry->texts, g_string_chunk_free);
    g_free(entry);
}

/* The caller holds the lock. */
static Entry *entry_of(Binary *binary, const char *path)
{
    if (!binary->source_files)
        binary->source_files = g_hash_table_new_full(NULL, NULL, NULL, entry_free);
    Entry *entry = g_hash_table_lookup(binary->source_files, path);
    if (!entry) {
        entry = g_new0(Entry, 1);
        g_hash_table_insert(binary->source_files, (void *)path, entry);
    }
    return entry;
}

void source_file_note(Binary *binary, const char *path, const uint8_t *md5, GArray *sections)
{
    pthread_mutex_lock(&binary->source_files_lock);
    Entry *entry = entry_of(binary, path);
    if (!entry->sections)
        entry->sections = sections;
    else if (sections)
        g_array_unref(sections);
    /* Units may disagree, and their order must not choose. */
    if (md5 && (!entry->md5 || memcmp(md5, entry->md5, MD5_SIZE) < 0)) {
        g_free(entry->md5);
        entry->md5 = g_memdup2(md5, MD5_SIZE);
    }
    pthread_mutex_unlock(&binary->source_files_lock);
}

void source_file_note_generated(Binary *binary, const char *path)
{
    pthread_mutex_lock(&binary->source_files_lock);
    entry_of(binary, path)->file.is_generated = true;
    pthread_mutex_unlock(&binary->source_files_lock);
}

static void read_source(Entry *entry, Binary *binary, const char *path)
{
    SourceFile *file = &entry->file;
    entry->texts = g_string_chunk_new(4096);
    g_autoptr(GError) error = NULL;
    bool is_changed;
    g_autoptr(MappedFile) mapped = locate_source(binary, path, entry->md5, &is_changed, &error);
    if (!mapped) {
        file->problem = g_string_chunk_insert(entry->texts, error->message);
        return;
    }
    if (is_changed) {
        g_autofree char *doubt = g_strdup_printf("%s %s, so its lines may not match", path,
                                                 entry->md5 ? "has changed since the binary was built"
                                                            : "is newer than the binary");
        file->doubt = g_string_chunk_insert(entry->texts, doubt);
    }
    GPtrArray *lines = source_text_lines(mapped->bytes, entry->texts);
    file->line_count = lines->len;
    file->lines = (const char *const *)g_ptr_array_free(lines, false);
    if (entry->sections)
        entry->regions = cobol_regions(file->lines, file->line_count, entry->texts);
}

const SourceFile *source_file_get(Binary *binary, const char *path)
{
    pthread_mutex_lock(&binary->source_files_lock);
    Entry *entry = entry_of(binary, path);
    if (!entry->texts) {
        read_source(entry, binary, path);
        const GArray *regions = entry->regions ? entry->regions : entry->sections;
        entry->file.regions = regions ? (void *)regions->data : NULL;
        entry->file.region_count = regions ? regions->len : 0;
    }
    pthread_mutex_unlock(&binary->source_files_lock);
    return &entry->file;
}
