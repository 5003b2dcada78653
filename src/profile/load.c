#include "profile/load.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/work_log.h"
#include "perfdata/features.h"
#include "perfdata/topology.h"
#include "profile/merge.h"
#include "profile/naming.h"
#include "profile/parts.h"
#include "profile/read_ahead.h"
#include "profile/repair.h"
#include "profile/table_profile.h"

typedef struct {
    FoldPlan plan;
    Folder *folders[MAX_JOBS];
    atomic_bool has_met_kernel;
} Folding;

/* An unfinished file does not name its architecture, but its binaries do. */
static const Arch *recorded_arch(const Profile *profile)
{
    const char *name = feature_string(&profile->recording->header, FEATURE_ARCH);
    const Arch *arch = arch_by_name(name);
    const ObjectList *objects = &profile->machine->objects;
    for (uint32_t id = 0; !*name && !arch && id < objects->all->len; id++)
        if (object_at(objects, id)->binary && object_at(objects, id)->mode == MODE_USER)
            arch = binary_arch(object_at(objects, id)->binary);
    return arch;
}

static FoldPlan make_plan(Profile *profile, const LoadOptions *options)
{
    FoldPlan plan = {profile->recording,
                     profile->machine,
                     recorded_arch(profile),
                     .stacks = options->needs.stacks,
                     .guide = options->needs.guide,
                     .counting = options->needs.counting,
                     .time_quantum = MAX(options->needs.time_quantum, 1),
                     .cache_line_size = topology_cache_line_size(&profile->recording->header),
                     .branch_history = options->needs.branch_history,
                     .blocks = options->needs.blocks,
                     .moments = options->needs.moments,
                     .payload_needs = options->needs.payloads,
                     .payloads = profile->payloads,
                     .waits = options->needs.counting == COUNT_SAMPLES ? profile->recording->waits : NULL};
    const char *host = feature_string(&profile->recording->header, FEATURE_HOST_NAME);
    plan.host = *host ? g_string_chunk_insert_const(profile->recording->texts, host) : NULL;
    for (unsigned column = 0; column < COLUMNS; column++) {
        if (column == COLUMN_EVENT || (column == COLUMN_STACK_END && options->needs.stacks) ||
            options->needs.columns & COLUMN_BIT(column)) {
            profile->column_slots[column] = plan.column_count;
            plan.columns[plan.column_count++] = column;
        }
    }
    profile->context_width = plan.column_count;
    return plan;
}

/* Its symbols take the longest to read, so the first thread to meet it does that while the others fold. */
static void meet_kernel(Folding *folding, const Locator *locator, uint32_t first_place)
{
    for (uint32_t id = first_place; id < locator->places.count && !atomic_load(&folding->has_met_kernel);
         id++) {
        Binary *binary = object_at(&locator->machine->objects, locator_place(locator, id).object)->binary;
        if (binary && binary_identity(binary)->kind == BINARY_KERNEL &&
            !atomic_exchange(&folding->has_met_kernel, true))
            binary_symbols(binary, &(size_t){0});
    }
}

static void fold_batch(void *context, const Batch *batch, unsigned worker)
{
    Folding *folding = context;
    if (!folding->folders[worker])
        folding->folders[worker] = folder_new(&folding->plan);
    Folder *folder = folding->folders[worker];
    const uint32_t known_places = folder->locator.places.count;
    folder_add_batch(folder, batch);
    meet_kernel(folding, &folder->locator, known_places);
}

static void fold_samples(Profile *profile, const LoadOptions *options)
{
    Folding folding = {.plan = make_plan(profile, options)};
    if (options->needs.guide)
        options->needs.guide->first_times = g_new(uint64_t, profile->recording->batches->len);
    recording_read_batches(profile->recording, options->jobs, &options->progress, fold_batch, &folding);
    if (folding.plan.waits) {
        if (!folding.folders[0])
            folding.folders[0] = folder_new(&folding.plan);
        folder_add_unsampled_waits(folding.folders[0]);
    }
    work_log_stage("fold");
    size_t count = 0;
    profile->first_time = UINT64_MAX;
    for (size_t i = 0; i < MAX_JOBS; i++) {
        if (folding.folders[i]) {
            profile->damaged_samples += folding.folders[i]->unreadable_samples;
            profile->first_time = MIN(profile->first_time, folding.folders[i]->first_time);
            profile->last_time = MAX(profile->last_time, folding.folders[i]->last_time);
            folding.folders[count++] = folding.folders[i];
        }
    }
    profile->first_time = MIN(profile->first_time, profile->last_time);
    merge_folders(profile, folding.folders, count, options->jobs);
    work_log_stage("merge");
}

static void describe_events(Profile *profile)
{
    const EventList *list = &profile->recording->header.events;
    profile->event_count = list->events->len;
    profile->events = g_new0(ProfileEvent, profile->event_count);
    for (uint32_t i = 0; i < profile->event_count; i++) {
        const Event *event = event_at(list, i), *leader = event_at(list, event->leader);
        /* A counter that its leader's samples read has those samples' fields. */
        const uint64_t fields = (leader->sample_type & PERF_SAMPLE_READ ? leader : event)->sample_type;
        profile->events[i].name = event->name;
        profile->events[i].fields = fields;
        profile->events[i].has_stacks = fields & STACK_FIELDS || event->is_off_cpu_time;
    }
}

static void warn_about_recording(Profile *profile)
{
    const Recording *recording = profile->recording;
    if (recording->early_end)
        g_ptr_array_add(profile->warnings,
                        g_strdup_printf("%s; every whole record before that was read%s", recording->early_end,
                                        recording->header.is_unfinished
                                            ? ", but event names, tracepoint formats and build ids stand "
                                              "after the records, and may be lost"
                                            : ""));
    if (profile->damaged_samples)
        g_ptr_array_add(
            profile->warnings,
            g_strdup_printf("%" G_GUINT64_FORMAT " damaged samples were left out", profile->damaged_samples));
    if (recording->has_hardware_trace)
        g_ptr_array_add(
            profile->warnings,
            g_strdup("hardware trace data was skipped; turn it into samples with `perf inject --itrace`"));
}

Profile *profile_load(Recording *recording, const LoadOptions *options, BinaryStore *binaries, GError **error)
{
    /* A time filter needs each wait's own length. */
    LoadOptions widened = *options;
    widened.needs.moments |=
        options->needs.columns & COLUMN_BIT(COLUMN_TIME) && event_list_has_waits(&recording->header.events);
    options = &widened;

    g_autoptr(Profile) profile = g_new0(Profile, 1);
    profile->recording = recording;
    recording->profile_count++;
    profile->machine = machine_new(recording, binaries);
    work_log_stage("replay");
    profile->payloads = text_pool_new();
    profile->warnings = g_ptr_array_new_with_free_func(g_free);
    profile->lost_samples = recording_lost_samples(recording);
    describe_events(profile);
    if (recording->parts) {
        make_plan(profile, options); /* for the columns */
        return load_parts(profile, options, binaries, error) ? g_steal_pointer(&profile) : NULL;
    }

    if (recording->table) {
        make_plan(profile, options); /* for its column slots */
        return table_fill_profile(profile, options, error) ? g_steal_pointer(&profile) : NULL;
    }
    G_GNUC_UNUSED g_autoptr(ReadAhead) ahead =
        options->function && options->jobs > 1 ? read_ahead_start(profile, options->function) : NULL;
    fold_samples(profile, options);
    if (!profile->row_count && options->needs.counting == COUNT_BRANCHES) {
        fail(error, "the branch stacks in %s are all empty; report its samples with --no-branch-stack",
             recording->name);
        return NULL;
    }
    if (!profile->row_count && options->needs.counting == COUNT_BLOCKS) {
        fail(error,
             "%s has no cycle counts; --total-cycles needs `perf record -b` on a processor that counts them",
             recording->name);
        return NULL;
    }
    if (!profile->row_count) {
        fail(error, "%s has no samples that %s; record it again", recording->name,
             profile->damaged_samples ? "can be read" : "count anything");
        return NULL;
    }
    warn_about_recording(profile);
    name_locations(profile, options);
    work_log_stage("name");
    if (options->needs.guide)
        guide_begin(options->needs.guide, profile, recorded_arch(profile));
    if (options->needs.stacks)
        repair_stacks(profile, recorded_arch(profile), options->jobs, options->needs.guide);
    work_log_stage("repair");
    return g_steal_pointer(&profile);
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    table_memory_free(profile->locations, profile->location_count * sizeof(Location));
    table_memory_free(profile->nodes, profile->node_count * sizeof(StackNode));
    table_memory_free(profile->rows, profile->row_count * sizeof(ProfileRow));
    table_memory_free(profile->moments, profile->moment_count * sizeof(Moment));
    g_free(profile->contexts);
    g_free(profile->blocks);
    g_free(profile->events);
    g_ptr_array_unref(profile->warnings);
    g_clear_pointer(&profile->payloads, text_pool_free);
    machine_free(profile->machine);
    g_clear_pointer(&profile->part_machines, g_ptr_array_unref);
    profile->recording->profile_count--;
    g_free(profile);
}
