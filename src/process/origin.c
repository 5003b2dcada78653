#include "process/origin.h"

#include "binary/elf_image.h"
#include "binary/running.h"
#include "perfdata/features.h"
#include "perfdata/sample.h"

static const DataFile *main_file(const ObjectList *list)
{
    return g_ptr_array_index(list->recording->files, 0);
}

static int64_t recording_time(const ObjectList *list)
{
    const struct timespec *written = &main_file(list)->mapped->status.st_mtim;
    return CLAMP(written->tv_sec, 0, UINT32_MAX) * INT64_C(1000000000) + written->tv_nsec;
}

char *origin_kcore_dir(const ObjectList *list)
{
    g_autofree char *folder = g_path_get_dirname(main_file(list)->name);
    g_autofree char *path = g_build_filename(folder, "kcore_dir", NULL);
    g_autofree char *name = g_path_get_basename(main_file(list)->name);
    return g_str_equal(name, "data") && g_file_test(path, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&path) : NULL;
}

void origin_add(const ObjectList *list, BinaryIdentity *identity)
{
    const char *release = feature_string(&list->recording->header, FEATURE_OS_RELEASE);
    if (identity->kind != BINARY_ELF && *release)
        identity->kernel_release = release;
    const char *host = feature_string(&list->recording->header, FEATURE_HOST_NAME);
    identity->host = *host ? host : NULL;
    identity->part = list->recording->part_number;
    identity->symfs = list->recording->symfs;
    identity->kernel = list->kernel;
    /* Files and JIT maps may change between the snapshots of a live recording, but the kernel does not. */
    const bool is_lasting =
        identity->kind == BINARY_KERNEL || identity->kind == BINARY_MODULE || identity->kind == BINARY_VDSO;
    const int64_t started = list->recording->live.started;
    identity->recording_time = is_lasting && started ? started : recording_time(list);
}

BinaryIdentity origin_complete(const ObjectList *list, BinaryIdentity identity, bool has_binary)
{
    const BuildId *listed = g_hash_table_lookup(list->recording->header.build_ids, identity.path);
    if (!identity.build_id.size && listed)
        identity.build_id = *listed;
    origin_add(list, &identity);
    /* A build id says it all. Without one, each file that has been at the path is a binary of its own. */
    if (identity.build_id.size || !has_binary)
        identity.file = (FileNumber){0};
    return identity;
}

int64_t origin_latest_time_of_day(const ObjectList *list, uint64_t time)
{
    enum { TICKS = 20000000, DRIFT = 1000 };
    Cursor sample_times = feature_open(&list->recording->header, FEATURE_SAMPLE_TIMES);
    cursor_u64(&sample_times); /* the first */
    const uint64_t last_sample = cursor_u64(&sample_times);
    const uint64_t last =
        MAX(list->recording->last_side_band_time, last_sample < MADE_UP_TIMES ? last_sample : 0);
    const int64_t since = time && time < last ? (int64_t)MIN(last - time, INT64_MAX) : 0;
    return recording_time(list) + TICKS - (since - since / DRIFT);
}

int64_t origin_time_of_overwriting(const ObjectList *list, BinaryIdentity identity, int64_t mapped)
{
    origin_add(list, &identity);
    const int64_t written = file_written_at(&identity);
    if (written <= mapped)
        return 0;
    const BuildId *listed = g_hash_table_lookup(list->recording->header.build_ids, identity.path);
    const BuildId own = elf_file_build_id(identity.path);
    return !listed || build_id_matches(listed, &own) ? written : 0;
}
