#include "binary/source_files.h"

#include "base/mapped_file.h"
#include "binary/binary_internal.h"

static void source_file_free(void *pointer)
{
    SourceFile *file = pointer;
    g_strfreev((char **)file->lines);
    g_free((char *)file->problem);
    g_free(file);
}

static SourceFile *read_source(const char *path)
{
    SourceFile *file = g_new0(SourceFile, 1);
    g_autoptr(GError) error = NULL;
    g_autoptr(MappedFile) mapped = mapped_file_open(path, &error);
    if (!mapped) {
        file->problem = g_strdup(error->message);
        return file;
    }
    g_autofree char *text = g_strndup((const char *)mapped->bytes.data, mapped->bytes.size);
    char **lines = g_strsplit(text ? text : "", "\n", -1);
    for (; lines[file->line_count]; file->line_count++)
        g_strchomp(lines[file->line_count]);
    file->line_count -= text && g_str_has_suffix(text, "\n");
    file->lines = (const char *const *)lines;
    return file;
}

const SourceFile *source_file_get(Binary *binary, const char *path)
{
    pthread_mutex_lock(&binary->source_files_lock);
    if (!binary->source_files)
        binary->source_files = g_hash_table_new_full(NULL, NULL, NULL, source_file_free);
    SourceFile *file = g_hash_table_lookup(binary->source_files, path);
    if (!file) {
        file = read_source(path);
        g_hash_table_insert(binary->source_files, (void *)path, file);
    }
    pthread_mutex_unlock(&binary->source_files_lock);
    return file;
}
