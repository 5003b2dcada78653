#include "record/pack.h"

#include "base/output.h"
#include "binary/debug_info.h"
#include "record/layout.h"
#include "record/sweeper.h"
#include "record/tar_library.h"

#include <errno.h>
#include <zstd.h>

enum { PIECE_SIZE = 4 << 20, MOST_COMPRESSORS = 8 };

static void packed_file_clear(void *pointer)
{
    PackedFile *file = pointer;
    g_free(file->name);
    g_free(file->source);
    g_free(file->copy);
}

static void list_recording(GArray *files, const Recording *recording)
{
    for (unsigned i = 0; i < recording->files->len; i++) {
        const DataFile *data = recording->files->pdata[i];
        char *name =
            i ? g_strdup_printf(LAYOUT_RECORDING "/data.%u", i - 1) : g_strdup(LAYOUT_RECORDING "/data");
        const PackedFile file = {name, g_strdup(data->name), data->mapped->bytes, .is_recording = true};
        g_array_append_val(files, file);
    }
}

static int compare_places(const void *left, const void *right)
{
    return strcmp((*(const BinaryFile *const *)left)->place, (*(const BinaryFile *const *)right)->place);
}

static bool list_file(GArray *files, const BinaryFile *used, GError **error)
{
    PackedFile file = {.bytes = used->bytes};
    if (!file.bytes.data) {
        if (!g_file_get_contents(used->path, &file.copy, &file.bytes.size, error))
            return false;
        file.bytes.data = (const uint8_t *)file.copy;
    }
    file.name = g_build_filename(LAYOUT_FILES, used->place, NULL);
    file.source = g_strdup(used->path ? used->path : "[vdso]");
    g_array_append_val(files, file);
    return true;
}

GArray *pack_list(const Recording *recording, const GPtrArray *binaries, GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(PackedFile));
    g_array_set_clear_func(files, packed_file_clear);
    list_recording(files, recording);

    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    for (size_t i = 0; i < binaries->len; i++) {
        g_ptr_array_add(lists, binary_files(binaries->pdata[i]));
        debug_info_add_files(binary_debug_info(binaries->pdata[i]), lists->pdata[i]);
        g_ptr_array_extend(used, lists->pdata[i], NULL, NULL);
    }
    g_ptr_array_sort(used, compare_places);
    for (size_t i = 0; i < used->len; i++) {
        const bool is_repeat = i && compare_places(&used->pdata[i - 1], &used->pdata[i]) == 0;
        if (!is_repeat && !list_file(files, used->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&files);
}

/* libarchive's own zstd filter writes no checksum, so damage on the way would give wrong results unnoticed.
 */
typedef struct {
    ZSTD_CCtx *stream;
    Output *output;
    ZSTD_outBuffer buffer;
} Compressor;

static bool compress(Compressor *compressor, ZSTD_inBuffer input, ZSTD_EndDirective directive)
{
    Output *output = compressor->output;
    size_t unflushed;
    do {
        compressor->buffer.pos = 0;
        unflushed = ZSTD_compressStream2(compressor->stream, &compressor->buffer, &input, directive);
        if (ZSTD_isError(unflushed))
            output->failure = ENOMEM;
        output_write(output, compressor->buffer.dst, compressor->buffer.pos);
    } while (!output->failure && (directive == ZSTD_e_continue ? input.pos < input.size : unflushed != 0));
    return !output->failure;
}

/* A failure stays in the output. libarchive is not told, as it would then leak. */
static la_ssize_t take_tar_bytes(Tar *tar, void *compressor, const void *bytes, size_t size)
{
    (void)tar;
    compress(compressor, (ZSTD_inBuffer){bytes, size, 0}, ZSTD_e_continue);
    return (la_ssize_t)size;
}

typedef struct {
    const TarLibrary *library;
    Tar *tar;
    const Output *output;
    const Progress *progress;
    uint64_t done, total;
} Packing;

static bool write_file(Packing *packing, const PackedFile *file)
{
    const TarLibrary *library = packing->library;
    TarEntry *entry = library->entry_new();
    library->entry_copy_pathname(entry, file->name);
    library->entry_set_mode(entry, AE_IFREG | 0600);
    library->entry_set_size(entry, (la_int64_t)file->bytes.size);
    const int status = library->write_header(packing->tar, entry);
    library->entry_free(entry);
    if (status < ARCHIVE_WARN)
        return false;
    for (size_t at = 0; at < file->bytes.size && !packing->output->failure; at += PIECE_SIZE) {
        const Bytes piece = {file->bytes.data + at, MIN(file->bytes.size - at, PIECE_SIZE)};
        if (library->write_data(packing->tar, piece.data, piece.size) < 0)
            return false;
        if (file->is_recording)
            mapped_file_release(piece);
        progress_update(packing->progress, "Packing", packing->done += piece.size, packing->total);
    }
    return true;
}

static bool write_tar(Compressor *compressor, const GArray *files, const Progress *progress, GError **error)
{
    TarLibrary library;
    if (!tar_library_load(&library, error))
        return false;
    Tar *tar = library.write_new();
    Packing packing = {&library, tar, compressor->output, progress, 0, 0};
    for (size_t i = 0; i < files->len; i++)
        packing.total += g_array_index(files, PackedFile, i).bytes.size;
    g_autofree char *version = g_strdup_printf("%d\n", LAYOUT_VERSION);

    /* GNU's form of tar holds names as the bytes that they are, in any locale. */
    library.write_set_format_gnutar(tar);
    library.write_set_bytes_per_block(tar, 0);
    bool written = library.write_open(tar, compressor, NULL, take_tar_bytes, NULL) == ARCHIVE_OK &&
                   write_file(&packing, &(PackedFile){LAYOUT_VERSION_FILE,
                                                      .bytes = {(uint8_t *)version, strlen(version)}});
    for (size_t i = 0; written && !compressor->output->failure && i < files->len; i++)
        written = write_file(&packing, &g_array_index(files, PackedFile, i));
    written = (written && library.write_close(tar) == ARCHIVE_OK) ||
              fail(error, "cannot make the archive: %s", tar_problem(&library, tar));
    library.free(tar);
    return written;
}

bool pack_write(const char *path, const GArray *files, unsigned jobs, const Progress *progress,
                GError **error)
{
    g_auto(Sweeper) sweeper = {0};
    const mode_t mask = umask(0077);
    g_autoptr(Output) output = output_open(path, error);
    umask(mask);
    if (!output || (output->temporary && !sweeper_start(&sweeper, output->temporary, error)))
        return false;
    g_autofree void *buffer = g_malloc(ZSTD_CStreamOutSize());
    Compressor compressor = {ZSTD_createCCtx(), output, {buffer, ZSTD_CStreamOutSize(), 0}};
    ZSTD_CCtx_setParameter(compressor.stream, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(compressor.stream, ZSTD_c_nbWorkers, (int)MIN(jobs, MOST_COMPRESSORS));
    const bool written = write_tar(&compressor, files, progress, error);
    compress(&compressor, (ZSTD_inBuffer){0}, ZSTD_e_end);
    ZSTD_freeCCtx(compressor.stream);
    return written && output_finish(output, error);
}
