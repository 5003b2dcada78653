/* An open recording: a file, a pipe or a directory, compressed or not.
 *
 * A sample makes sense only once every earlier side-band record is known, and those can be stored far behind
 * it. So a recording is read twice. The scan collects the side-band and cuts the samples into batches; then
 * any number of threads read the batches. Neither pass keeps what it has read in memory: a pipe is first
 * copied to a nameless temporary file, and compressed data is inflated once for each pass. */
#pragma once

#include "base/mapped_file.h"
#include "base/progress.h"
#include "perfdata/deferred.h"
#include "perfdata/header.h"
#include "perfdata/inflater.h"

/* A run of whole records, some of them samples. */
typedef struct {
    Bytes records;       /* for a compressed run, only the size */
    uint64_t position;   /* of its first byte; see Instant */
    size_t first_growth; /* see perfdata/counters.h */
    struct DataFile *file;
    uint32_t index; /* among the recording's batches */
    bool is_compressed;
} Batch;

typedef struct DataFile {
    char *name;
    MappedFile *mapped;
    Bytes records;
    Inflater *inflater; /* NULL unless it has compressed records */
    size_t next_batch;  /* the one that the inflater gives next */
    pthread_mutex_t lock;
} DataFile;

typedef struct Recording {
    char *name; /* for messages */
    Header header;
    GPtrArray *files; /* of DataFile; the first has the header */

    /* Of Recording, for several that are read as one; else NULL. See perfdata/combined.h. */
    GPtrArray *parts;
    uint32_t part_number; /* from 1 in a part; else 0 */
    uint64_t time_shift;  /* what loading added to a part's times */
    const char *symfs;    /* for a part from an archive, the folder with its binaries; else NULL */

    struct SampleTable *table; /* for a samples table, which has no records; else NULL */

    /* What the scan found. */
    GArray *side_band; /* of SideBand, in order of their instants */
    GStringChunk *texts;
    GHashTable *cgroups; /* paths, by the ids themselves */
    GArray *batches, *growths;
    DeferredChains *deferred_chains; /* NULL if there are none */
    bool is_timed;                   /* every record has a time */
    uint64_t last_side_band_time;    /* exits and switches included */
    uint64_t sample_records, lost_samples, lost_records;
    uint64_t record_counts[RECORD_TYPES]; /* by type; the last is also for all beyond */
    bool has_hardware_trace;
    GArray *marks;   /* see perfdata/switches.h; NULL once the waits are found */
    char *early_end; /* why and where reading had to stop; NULL for a whole recording */

    struct Waits *waits;     /* see perfdata/waits.h; NULL if it tells of none */
    const char *wait_advice; /* why its switches give none; or NULL */

    unsigned profile_count; /* of those that are made of it, and not yet freed */
    struct {
        uint64_t round;  /* see binary/store.h */
        int64_t started; /* in nanoseconds since 1970 */
    } live;              /* zeros, unless it is a snapshot of a recording that goes on */
} Recording;

typedef enum {
    DEPTH_SAMPLES, /* scanned, and refused if it has no samples */
    DEPTH_PART,    /* the same, but it may have none */
    DEPTH_RECORDS, /* scanned */
    DEPTH_HEADER,  /* scanned only if the header is among the records */
} RecordingDepth;

/* One without files, events or samples, to be filled in. */
Recording *recording_new(const char *name);

/* Opens and scans. `path` is "-" for standard input. Unless `force`, another user's file is refused.
 * `jobs` threads parse a samples table. */
Recording *recording_open(const char *path, bool force, RecordingDepth depth, unsigned jobs,
                          const Progress *progress, GError **error);

/* Opens and scans a regular file, which may have no samples. The caller keeps `descriptor`. */
Recording *recording_from_descriptor(int descriptor, const char *name, GError **error);

/* Fails, with the likely reason, for a scanned recording without samples. */
bool recording_check_samples(const Recording *recording, GError **error);

/* Newer versions of perf report one loss in both ways. */
static inline uint64_t recording_lost_samples(const Recording *recording)
{
    return MAX(recording->lost_samples, recording->lost_records);
}

void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/* Whether `path` leads to one of the recording's own files, under any name. */
bool recording_has_file(const Recording *recording, const char *path);

typedef void BatchWork(void *context, const Batch *batch, unsigned worker);

/* Calls `work` for every batch, on up to `jobs` threads. The batch's records are there until it returns. */
void recording_read_batches(Recording *recording, unsigned jobs, const Progress *progress, BatchWork *work,
                            void *context);
