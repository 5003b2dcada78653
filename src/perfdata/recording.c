#include "perfdata/recording.h"

#include "base/output.h"
#include "base/parallel.h"
#include "base/work_log.h"
#include "perfdata/counters.h"
#include "perfdata/scan.h"
#include "perfdata/side_band.h"
#include "perfdata/switches.h"
#include "perfdata/table.h"
#include "perfdata/waits.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { PIPE_READ_SIZE = 1 << 20, LONGEST_EVENT_NAME = 4096 };

static bool copy_pipe(int from, Output *to, const Progress *progress, GError **error)
{
    g_autofree uint8_t *buffer = g_malloc(PIPE_READ_SIZE);
    fcntl(from, F_SETPIPE_SZ, PIPE_READ_SIZE);
    for (uint64_t total = 0; !to->failure;) {
        const ssize_t size = read(from, buffer, PIPE_READ_SIZE);
        if (size < 0 && errno == EINTR)
            continue;
        if (size < 0)
            return fail(error, "%s", g_strerror(errno));
        if (!total && !table_is_recognised((Bytes){buffer, size}, false) &&
            !header_check_magic((Bytes){buffer, size}, error))
            return false;
        if (!size)
            return true;
        output_write(to, buffer, size);
        progress_update(progress, "Receiving", total += size, 0);
    }
    return fail(error, "cannot keep a copy in %s: %s; set TMPDIR to a folder with room for the recording",
                g_get_tmp_dir(), g_strerror(to->failure));
}

static MappedFile *map_stream(int descriptor, const char *name, const Progress *progress, GError **error)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        return mapped_file_from_descriptor(descriptor, name, error);
    if (isatty(descriptor)) {
        fail(error, "%s is a terminal; pipe `perf record -o -` into hotlens, or name a file with -i", name);
        return NULL;
    }
    g_autofree char *path = NULL;
    g_autoptr(GString) nothing = g_string_new(NULL);
    Output copy = {.text = nothing, .descriptor = g_file_open_tmp("hotlens-XXXXXX", &path, error)};
    if (copy.descriptor < 0)
        return NULL;
    unlink(path);
    MappedFile *file = NULL;
    if (copy_pipe(descriptor, &copy, progress, error))
        file = mapped_file_from_descriptor(copy.descriptor, name, error);
    else
        g_prefix_error(error, "%s: ", name);
    close(copy.descriptor);
    return file;
}

static MappedFile *map_input(const char *path, const char *name, const Progress *progress, GError **error)
{
    struct stat status;
    if (g_str_equal(path, "-"))
        return map_stream(STDIN_FILENO, name, progress, error);
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return mapped_file_open(path, error);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    MappedFile *file = map_stream(descriptor, name, progress, error);
    close(descriptor);
    return file;
}

static DataFile *add_file(Recording *recording, const char *name, MappedFile *mapped)
{
    if (!mapped)
        return NULL;
    DataFile *file = g_new(DataFile, 1);
    *file = (DataFile){g_strdup(name), mapped, mapped->bytes, .lock = PTHREAD_MUTEX_INITIALIZER};
    g_ptr_array_add(recording->files, file);
    return file;
}

static void data_file_free(void *pointer)
{
    DataFile *file = pointer;
    inflater_free(file->inflater);
    mapped_file_free(file->mapped);
    g_free(file->name);
    g_free(file);
}

/* `perf record --threads` leaves the header in data, and each thread's records in data.0, data.1 and so on.
 */
static bool add_thread_files(Recording *recording, const char *main_path, GError **error)
{
    for (unsigned number = 0;; number++) {
        g_autofree char *path = g_strdup_printf("%s.%u", main_path, number);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return true;
        if (!add_file(recording, path, mapped_file_open(path, error)))
            return false;
    }
}

static bool read_header(Recording *recording, DataFile *file, GError **error)
{
    if (!header_read(&recording->header, file->mapped->bytes, error)) {
        g_prefix_error(error, "%s: ", file->name);
        return false;
    }
    file->records = recording->header.records;
    return true;
}

static bool read_table(Recording *recording, const DataFile *file, unsigned jobs, const Progress *progress,
                       GError **error)
{
    recording->table = sample_table_read(file->mapped, &recording->header.events, jobs, progress, error);
    if (!recording->table) {
        g_prefix_error(error, "%s: ", file->name);
        return false;
    }
    recording->sample_records = recording->table->samples;
    recording->is_timed = recording->table->is_timed;
    return true;
}

static bool open_files(Recording *recording, const char *path, bool force, unsigned jobs,
                       const Progress *progress, GError **error)
{
    const bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *main_path = is_folder ? g_build_filename(path, "data", NULL) : g_strdup(path);
    if (is_folder && !g_file_test(main_path, G_FILE_TEST_EXISTS))
        return fail(error, "%s is a folder, but not a recording: it has no file named data", path);
    const char *name = is_folder ? main_path : recording->name;
    DataFile *file = add_file(recording, name, map_input(main_path, name, progress, error));
    if (!file)
        return false;
    if (!force && !g_str_equal(path, "-") && !file_check_owner(&file->mapped->status, name, error))
        return false;
    if (table_is_recognised(file->mapped->bytes, true))
        return read_table(recording, file, jobs, progress, error);
    if (!read_header(recording, file, error))
        return false;
    return !(is_folder || recording->header.features[FEATURE_DIRECTORY].data) ||
           add_thread_files(recording, main_path, error);
}

Recording *recording_new(const char *name)
{
    Recording *recording = g_new0(Recording, 1);
    recording->name = g_strdup(name);
    recording->files = g_ptr_array_new_with_free_func(data_file_free);
    recording->side_band = g_array_new(FALSE, FALSE, sizeof(SideBand));
    recording->texts = g_string_chunk_new(4096);
    recording->cgroups = g_hash_table_new(NULL, NULL);
    recording->batches = g_array_new(FALSE, FALSE, sizeof(Batch));
    recording->growths = g_array_new(FALSE, FALSE, sizeof(CounterGrowth));
    recording->marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    header_init(&recording->header);
    return recording;
}

Recording *recording_from_descriptor(int descriptor, const char *name, GError **error)
{
    g_autoptr(Recording) recording = recording_new(name);
    DataFile *file = add_file(recording, name, mapped_file_from_descriptor(descriptor, name, error));
    if (!file || !read_header(recording, file, error) || !recording_scan(recording, 1, &(Progress){0}, error))
        return NULL;
    return g_steal_pointer(&recording);
}

static bool check_event_names(const Recording *recording, GError **error)
{
    const EventList *list = &recording->header.events;
    for (uint32_t i = 0; i < list->events->len; i++)
        if (strlen(event_at(list, i)->name) > LONGEST_EVENT_NAME)
            return fail(error, "%s: an event's name is longer than %d bytes, which is the limit",
                        recording->name, LONGEST_EVENT_NAME);
    return true;
}

Recording *recording_open(const char *path, bool force, RecordingDepth depth, unsigned jobs,
                          const Progress *progress, GError **error)
{
    g_autoptr(Recording) recording = recording_new(g_str_equal(path, "-") ? "standard input" : path);
    work_log_stage("start");
    if (!open_files(recording, path, force, jobs, progress, error))
        return NULL;
    if (recording->table)
        return check_event_names(recording, error) ? g_steal_pointer(&recording) : NULL;
    if ((depth != DEPTH_HEADER || recording->header.is_pipe) &&
        !recording_scan(recording, jobs, progress, error))
        return NULL;
    if (!check_event_names(recording, error))
        return NULL;
    const bool reads_samples = depth == DEPTH_SAMPLES || depth == DEPTH_PART;
    if (reads_samples && recording->sample_records && !recording->header.events.events->len) {
        fail(error, "%s is damaged: it has samples, but describes no event; copy or record it again",
             recording->name);
        return NULL;
    }
    if (reads_samples)
        waits_find(recording, jobs);
    work_log_stage("scan");
    if (depth == DEPTH_SAMPLES && !recording_check_samples(recording, error))
        return NULL;
    return g_steal_pointer(&recording);
}

void recording_free(Recording *recording)
{
    if (!recording)
        return;
    sample_table_free(recording->table);
    header_clear(&recording->header);
    g_ptr_array_unref(recording->files);
    g_clear_pointer(&recording->parts, g_ptr_array_unref);
    g_array_unref(recording->side_band);
    g_string_chunk_free(recording->texts);
    g_hash_table_unref(recording->cgroups);
    g_array_unref(recording->batches);
    g_array_unref(recording->growths);
    g_clear_pointer(&recording->marks, g_array_unref);
    waits_free(recording->waits);
    g_free(recording->early_end);
    g_free(recording->name);
    deferred_chains_free(recording->deferred_chains);
    g_free(recording);
}

bool recording_has_file(const Recording *recording, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    for (size_t i = 0; recording->parts && i < recording->parts->len; i++)
        if (recording_has_file(recording->parts->pdata[i], path))
            return true;
    for (size_t i = 0; i < recording->files->len; i++) {
        const struct stat *own = &((const DataFile *)g_ptr_array_index(recording->files, i))->mapped->status;
        if (own->st_dev == status.st_dev && own->st_ino == status.st_ino)
            return true;
    }
    return false;
}

typedef struct {
    Recording *recording;
    const Progress *progress;
    BatchWork *work;
    void *context;
    uint8_t *buffers[MAX_JOBS];
} Reading;

static void read_batch(void *context, size_t index, unsigned worker)
{
    Reading *reading = context;
    const GArray *batches = reading->recording->batches;
    Batch batch = g_array_index(batches, Batch, index);
    DataFile *file = batch.file;
    if (batch.is_compressed) {
        /* A stream comes in one order, so this thread takes whichever of the file's batches is next. */
        if (!reading->buffers[worker])
            reading->buffers[worker] = g_malloc(INFLATED_RUN_SIZE);
        pthread_mutex_lock(&file->lock);
        batch = g_array_index(batches, Batch, file->next_batch++);
        batch.records = inflater_next(file->inflater, reading->buffers[worker]);
        pthread_mutex_unlock(&file->lock);
    }
    reading->work(reading->context, &batch, worker);
    if (!batch.is_compressed)
        mapped_file_release_around(file->mapped, batch.records);
    progress_update(reading->progress, "Reading samples", index + 1, batches->len);
}

void recording_read_batches(Recording *recording, unsigned jobs, const Progress *progress, BatchWork *work,
                            void *context)
{
    for (size_t i = recording->batches->len; i-- > 0;) {
        const Batch *batch = &g_array_index(recording->batches, Batch, i);
        if (batch->is_compressed) {
            batch->file->next_batch = i;
            inflater_rewind(batch->file->inflater);
        }
    }
    Reading reading = {recording, progress, work, context, {0}};
    parallel_for(jobs, recording->batches->len, read_batch, &reading);
    for (size_t i = 0; i < MAX_JOBS; i++)
        g_free(reading.buffers[i]);
    for (size_t i = 0; i < recording->files->len; i++) {
        const DataFile *file = recording->files->pdata[i];
        if (file->inflater)
            inflater_rewind(file->inflater); /* which frees its window */
    }
}
