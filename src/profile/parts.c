#include "profile/parts.h"

#include "base/parallel.h"
#include "perfdata/combined.h"
#include "perfdata/features.h"
#include "perfdata/table.h"
#include "perfdata/tracing_data.h"
#include "process/machine.h"
#include "profile/joiner.h"
#include "profile/payloads.h"

enum { PARTS_FOR_EACH_JOB = 4 };

typedef struct {
    Profile *profile; /* NULL if the part has nothing to add, or is refused */
    GError *error;
    bool is_refused;
} Loaded;

typedef struct {
    const Recording *recording;
    const LoadOptions *options;
    BinaryStore *binaries;
    TracingData *formats; /* only if payloads are needed */
    size_t first;         /* the part in `loaded[0]` */
    Loaded *loaded;
    unsigned jobs; /* for each part */
    bool has_moments;
} Loading;

/* A part may be unwound and named with a copy of a binary that only another part knows of. */
static void unite_binaries(const GPtrArray *parts, BinaryStore *binaries)
{
    for (size_t i = 0; i < parts->len; i++) {
        Recording *part = parts->pdata[i];
        if (part->table) /* its binaries are named by its frames */
            profile_free(profile_load(part, &(LoadOptions){.jobs = 1}, binaries, NULL));
        else
            machine_free(machine_new(part, binaries));
    }
    binary_store_unite(binaries);
}

/* A payload is read by the combined recording's format, so the part's own must be the same. */
static bool check_formats(const Loading *loading, const Recording *part, const uint32_t *events,
                          GError **error)
{
    g_autoptr(TracingData) own = tracing_data_read(&part->header);
    const Header *whole = &loading->recording->header;
    for (uint32_t i = 0; i < part->header.events.events->len; i++) {
        const Event *event = event_at(&whole->events, events[i]);
        if (!loading->options->needs.payloads->fields[events[i]]->len ||
            (own->swapped == loading->formats->swapped && own->long_size == loading->formats->long_size &&
             trace_formats_equal(tracing_data_format(own, event_at(&part->header.events, i)),
                                 tracing_data_format(loading->formats, event))))
            continue;
        const Recording *other = NULL;
        for (size_t j = 0; !other || &other->header != whole->homes->pdata[events[i]]; j++)
            other = loading->recording->parts->pdata[j];
        return fail(error,
                    "%s has another format in %s than in %s, so its fields cannot be merged; read them one "
                    "by one, or choose keys that are no fields, such as -s comm,symbol",
                    event->name, part->name, other->name);
    }
    return true;
}

static void load_part(void *context, size_t index, unsigned worker)
{
    const Loading *loading = context;
    Recording *part = loading->recording->parts->pdata[loading->first + index];
    Loaded *loaded = &loading->loaded[index];
    *loaded = (Loaded){0};
    LoadOptions options = {.needs = loading->options->needs, .jobs = loading->jobs};
    options.needs.moments = loading->has_moments;
    /* Slices are cut once the times are shifted. */
    if (options.needs.columns & COLUMN_BIT(COLUMN_TIME_SLICE))
        options.needs.columns |= COLUMN_BIT(COLUMN_TIME);
    if (!recording_check_samples(part, &loaded->error))
        return;
    g_autofree GPtrArray **fields = g_new(GPtrArray *, part->header.events.events->len);
    const PayloadNeeds payloads = {fields, loading->formats && loading->formats->swapped};
    if (loading->formats) {
        g_autofree uint32_t *events = combined_event_indexes(loading->recording, part);
        loaded->is_refused = !check_formats(loading, part, events, &loaded->error);
        for (uint32_t i = 0; i < part->header.events.events->len; i++)
            fields[i] = options.needs.payloads->fields[events[i]];
        options.needs.payloads = &payloads;
    }
    if (!loaded->is_refused)
        loaded->profile = profile_load(part, &options, loading->binaries, &loaded->error);
}

/* One warning, which many parts may have. */
typedef struct {
    char *text;
    const char *first_part;
    unsigned parts;
} Warning;

typedef struct {
    GPtrArray *all; /* of Warning */
    GHashTable *by_text;
} Warnings;

static void warnings_add(Warnings *warnings, const Recording *part, const char *text)
{
    Warning *warning = g_hash_table_lookup(warnings->by_text, text);
    if (!warning) {
        warning = g_memdup2(&(Warning){g_strdup(text), part->name, 0}, sizeof *warning);
        g_ptr_array_add(warnings->all, warning);
        g_hash_table_insert(warnings->by_text, warning->text, warning);
    }
    warning->parts++;
}

static void warnings_finish(Warnings *warnings, GPtrArray *lines)
{
    for (size_t i = 0; i < warnings->all->len; i++) {
        const Warning *warning = warnings->all->pdata[i];
        GString *line = g_string_new(NULL);
        if (warning->parts > 1)
            g_string_printf(line, "%s and %u more: ", warning->first_part, warning->parts - 1);
        else if (!g_str_has_prefix(warning->text, warning->first_part))
            g_string_printf(line, "%s: ", warning->first_part);
        g_ptr_array_add(lines, g_string_free(g_string_append(line, warning->text), FALSE));
    }
    g_hash_table_unref(warnings->by_text);
    g_ptr_array_unref(warnings->all);
}

static bool all_know_the_time_of_day(const GPtrArray *parts)
{
    for (size_t i = 0; i < parts->len; i++) {
        const Recording *part = parts->pdata[i];
        if (part->sample_records && !feature_wall_clock_shift(&part->header) &&
            !(part->table && part->table->has_dates))
            return false;
    }
    return true;
}

/* A part without samples, as from an idle machine, is worth a warning and no more. Returns the
 * part's machine, if it has one. */
static Machine *take_part(Loaded *loaded, Recording *part, Joiner *joiner, bool by_clock, Warnings *warnings)
{
    g_autoptr(Profile) profile = loaded->profile;
    g_autoptr(GError) lack = loaded->error;
    if (!profile) {
        warnings_add(warnings, part, lack->message);
        return NULL;
    }
    part->time_shift = by_clock ? feature_wall_clock_shift(&part->header) : -profile->first_time;
    joiner_add(joiner, profile, part->time_shift);
    for (size_t i = 0; i < profile->warnings->len; i++)
        warnings_add(warnings, part, profile->warnings->pdata[i]);
    return g_steal_pointer(&profile->machine);
}

static bool needs_its_machine(const Recording *part)
{
    bool is_needed = part->waits;
    for (uint32_t i = 0; i < part->header.events.events->len; i++)
        is_needed |= event_at(&part->header.events, i)->type == PERF_TYPE_TRACEPOINT;
    return is_needed;
}

bool load_parts(Profile *whole, const LoadOptions *options, BinaryStore *binaries, GError **error)
{
    const GPtrArray *parts = whole->recording->parts;
    const size_t at_once = (size_t)MAX(options->jobs, 1) * PARTS_FOR_EACH_JOB;
    g_autofree Loaded *loaded = g_new(Loaded, at_once);
    g_autoptr(TracingData) formats =
        options->needs.payloads ? tracing_data_read(&whole->recording->header) : NULL;
    Loading loading = {whole->recording, options, binaries, formats, .loaded = loaded};
    /* A time filter cuts waits by their moments, and then goes by those of every part. */
    LoadNeeds needs = options->needs;
    for (size_t i = 0; needs.columns & COLUMN_BIT(COLUMN_TIME) && i < parts->len; i++)
        needs.moments |= ((const Recording *)parts->pdata[i])->waits != NULL;
    loading.has_moments = needs.moments;
    if (!binary_store_is_united(binaries))
        unite_binaries(parts, binaries);

    const bool by_clock = all_know_the_time_of_day(parts);
    whole->part_machines = g_ptr_array_new_with_free_func((GDestroyNotify)machine_free);
    Joiner *joiner = joiner_new(whole, &needs);
    Warnings warnings = {g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(GError) refusal = NULL;
    for (; !refusal && loading.first < parts->len; loading.first += at_once) {
        const size_t count = MIN(at_once, parts->len - loading.first);
        /* A few parts may differ much in size, so each may use every core. */
        loading.jobs = parts->len <= at_once ? options->jobs : 1;
        progress_update(&options->progress, "Reading recordings", loading.first, parts->len);
        parallel_for(MIN(options->jobs, loading.jobs > 1 ? PARTS_FOR_EACH_JOB : MAX_JOBS), count, load_part,
                     &loading);
        for (size_t i = 0; i < count; i++) {
            if (loaded[i].is_refused && !refusal)
                refusal = g_error_copy(loaded[i].error);
            Recording *part = parts->pdata[loading.first + i];
            Machine *machine = take_part(&loaded[i], part, joiner, by_clock, &warnings);
            if (!needs_its_machine(part))
                g_clear_pointer(&machine, machine_free);
            g_ptr_array_add(whole->part_machines, machine);
        }
    }
    joiner_finish(joiner, options->jobs);
    warnings_finish(&warnings, whole->warnings);
    if (refusal)
        return fail(error, "%s", refusal->message);
    return whole->row_count || fail(error, "%s", (const char *)whole->warnings->pdata[0]);
}
